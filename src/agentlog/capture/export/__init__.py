"""Sends the private provider's spans to a backend."""
