"""Records the calls and lines of the project's own functions, and evaluates probes."""
