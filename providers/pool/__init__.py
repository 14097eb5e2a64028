"""The models that the operator offers on the site's own keys."""
