"""The files that `agentlog init` writes for coding agents."""
