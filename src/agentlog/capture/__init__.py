"""Everything that runs inside the traced program."""
