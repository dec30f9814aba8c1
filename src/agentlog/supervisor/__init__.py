"""Acts on a program from outside it: runs it, records how it ended, and pauses it."""
