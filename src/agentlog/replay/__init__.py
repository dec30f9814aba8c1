"""Runs a program again: supervised, on its recording, or forked."""
