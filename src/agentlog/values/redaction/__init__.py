"""Finds secrets by their name, their shape or their known value, and replaces them with markers."""

RULES_VERSION = 7
"""Raise it when the rules hide other things than they did, so that older recordings still replay."""
