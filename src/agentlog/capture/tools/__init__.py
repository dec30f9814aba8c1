"""Runs of the program's tools, agents and stages as steps."""
