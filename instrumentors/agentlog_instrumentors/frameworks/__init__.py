"""What follows the agent frameworks. Only `joining` is loaded before the program imports one."""
