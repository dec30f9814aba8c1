"""Replays one web request alone: `python -m agentlog.replay.request APP` gives it to the app."""
