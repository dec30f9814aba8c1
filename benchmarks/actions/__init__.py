"""Runs that take a wrong action and raise nothing."""
