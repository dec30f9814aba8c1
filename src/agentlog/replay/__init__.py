"""Runs a program again: on its recording, forked, or patched."""
