"""The CPU time that redaction takes on text that is hard for it."""
