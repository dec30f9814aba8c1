"""Sends a recorded model call again, edited."""
