"""What follows the agent frameworks. Only `instrumentor` is loaded before the program imports one."""
