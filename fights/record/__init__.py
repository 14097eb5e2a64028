"""A fight's rows as the modes, the fighters and the judges read them."""
