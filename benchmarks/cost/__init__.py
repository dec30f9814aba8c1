"""The CPU time that tracing adds."""
