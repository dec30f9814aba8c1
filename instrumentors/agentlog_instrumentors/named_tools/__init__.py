"""Wraps the functions that AGENTLOG_TOOLS names, with no change to the program."""
