"""The part of a replay that runs inside the program, and answers its calls from the script."""
