"""A fight as a page, a poster or an export."""
