"""Bugs that nothing has been tuned on, with model-labelled facts. One that is tuned on moves out."""

CASES = {}
