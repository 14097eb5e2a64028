"""Which models a user can call, and what is known about each."""
