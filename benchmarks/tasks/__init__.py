"""Failures in groups by cause, and what they cost in a large run."""
