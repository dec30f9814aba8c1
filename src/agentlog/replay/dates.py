"""Tells a date that moved with the clock from one that the program now works out differently. Pure."""

from __future__ import annotations

import re
from datetime import date

DATE = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)(?:[T ](?=\d\d:))?")
"""With the separator, if a time follows."""
MONTH = 31


def moved_with_clock(old: str, new: str, *, recorded_on: date, today: date) -> bool:
    try:
        before, now = date.fromisoformat(old[:10]), date.fromisoformat(new[:10])
    except ValueError:
        return old == new
    elapsed, distance = (today - recorded_on).days, abs((before - recorded_on).days)
    # A near date may be "next Monday" or "the first of this month". Midnight is at another hour in each zone.
    slack = MONTH if elapsed and distance <= 2 * MONTH else bool(elapsed or distance <= 1 or old[10:])
    return before == now or abs((now - before).days - elapsed) <= slack
