"""Hooks in threads, pools, processes, logging, test runners and web frameworks."""
