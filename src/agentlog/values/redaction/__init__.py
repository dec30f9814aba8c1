"""Finds secrets by their name, their shape or their known value, and replaces them with markers."""
