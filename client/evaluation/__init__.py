"""`sparring eval`: runs a prompt set, holds it to what was asked, and reports for CI."""
