"""Bytes for each step, in the journal and over OTLP."""
