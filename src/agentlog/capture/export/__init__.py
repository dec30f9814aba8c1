"""The provider that our spans go through, and what sends them."""
