"""Which provider holds up, worked out from the calls that a user has made."""
