"""The steps that may be behind an exception, weighed by the signs that each shows."""
