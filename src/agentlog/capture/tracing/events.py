"""The events that a tracer can ask for."""

from collections.abc import Callable, Mapping
from typing import Literal

Event = Literal["PY_START", "PY_UNWIND", "RAISE", "LINE", "PY_RETURN", "PY_YIELD"]
Callbacks = Mapping[Event, Callable[..., object]]

EVERYWHERE: tuple[Event, ...] = ("PY_START", "PY_UNWIND", "RAISE")
"""These are turned on for all code at once, and the others for one code object at a time."""
