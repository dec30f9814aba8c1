"""What the context file holds, and how it is fitted to its budget."""
