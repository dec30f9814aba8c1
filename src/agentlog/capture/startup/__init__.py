"""Start-up: the entry points, and what they install in the process."""
