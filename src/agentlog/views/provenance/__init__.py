"""Where values came from."""
