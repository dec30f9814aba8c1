"""Bugs written after tuning had stopped, with model-labelled facts. One that is tuned on moves out."""

CASES = {}
