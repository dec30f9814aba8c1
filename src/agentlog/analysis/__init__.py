"""What a recording shows: its failures, findings and origins. The views only select and word it."""
