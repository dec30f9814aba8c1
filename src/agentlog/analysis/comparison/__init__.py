"""Which steps of two runs stand for each other, and what sets them apart."""
