"""What went wrong first, and whose fault it was."""
