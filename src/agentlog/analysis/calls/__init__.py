"""Which of the recorded function calls is likeliest to hold the fault."""
