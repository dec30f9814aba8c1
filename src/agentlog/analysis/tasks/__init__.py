"""A run of many tasks: which failed, and what the failures share."""
