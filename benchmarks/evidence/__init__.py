"""How much of what explains a bug each tool shows in a given number of tokens."""
