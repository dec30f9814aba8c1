"""Pure functions from a Recording to what users read."""
