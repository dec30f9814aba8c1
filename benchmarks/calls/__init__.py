"""Whether the context finds the faulty function of real past bugs, and what recording calls costs."""
