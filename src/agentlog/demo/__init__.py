"""A small agent with a bug, and a stand-in for its model."""
