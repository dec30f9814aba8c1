"""What follows the agent frameworks. Only the two base instrumentors load before the program imports one."""
