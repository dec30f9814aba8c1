"""int() on a decimal that the prompt asked for."""

from chores import ask

s = ask("Rate from 0.0 to 1.0, only the number: great product", "0.85")
print(int(s) * 100)
