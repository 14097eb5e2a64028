"""A model's Markdown as safe HTML, whole or while it streams."""
