"""A vendor as one user has set it up: the form, the key and its check."""
