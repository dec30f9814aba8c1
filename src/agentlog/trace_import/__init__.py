"""Reads traces that were recorded elsewhere into the store."""
