"""Whether storage, memory and reading keep in proportion as a run grows."""
