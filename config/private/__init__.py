"""The site that the command line starts for itself, with one account and keys from the environment."""
