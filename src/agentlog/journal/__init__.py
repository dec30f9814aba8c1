"""The record of what happened: its types, and writing and reading it. docs/journal.md is the format."""
