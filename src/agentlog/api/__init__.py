"""The functions behind the public names. While agentlog is off they do nothing and load little."""
