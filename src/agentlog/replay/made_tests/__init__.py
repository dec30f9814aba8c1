"""Turns a session into a pytest test with a recording, runs such a test, and updates its recording."""
