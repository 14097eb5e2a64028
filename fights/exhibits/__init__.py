"""A fight's documents: attaching them, wording them for models, and checking what is quoted from them."""
