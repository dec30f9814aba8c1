"""Turns exceptions and hangs into records: frames, their values, and where those came from."""
