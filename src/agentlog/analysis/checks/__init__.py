"""Each check looks for one family of findings."""
