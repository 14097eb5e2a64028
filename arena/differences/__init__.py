"""What differs between two columns, or between a column and what the prompt brought."""
