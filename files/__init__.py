"""What users bring: a stored file, its text by page, and its passages."""
