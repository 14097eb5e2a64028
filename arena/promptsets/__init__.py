"""Many prompts put to several models, and the report on them."""
