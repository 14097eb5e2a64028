"""One reader for each format. They take bytes and give a `Document`, and use no database."""
