"""A whole run in one file, which another checkout can import."""
