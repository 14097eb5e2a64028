"""What became of each claim, as one model reads it."""
