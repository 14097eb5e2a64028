"""How reliable each provider is, worked out from the calls that a user has made."""
