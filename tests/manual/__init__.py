"""The parts of the manual that are made from the code. `scripts/update-docs` writes them."""
