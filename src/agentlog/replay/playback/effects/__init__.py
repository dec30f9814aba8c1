"""Keeps a replayed program from repeating its side effects."""
