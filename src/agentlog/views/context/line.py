"""A line of the context, and the usual amounts of room: about how many characters one value may have."""

from typing import Any

Line = dict[str, Any]

USUAL_ROOM = 160
CELL_ROOM = 80
LEAST_FOR_A_RESULT = 4
