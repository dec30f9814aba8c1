"""Sends the private provider's spans, and the model calls' metrics, to a backend."""
