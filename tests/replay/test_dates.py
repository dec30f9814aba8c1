from datetime import date

import pytest

from agentlog.replay.dates import moved_with_clock


@pytest.mark.parametrize(
    ("old", "new", "today", "is_the_clock"),
    [
        ("2026-05-10", "2026-09-01", "2026-09-01", True),
        ("2026-05-01", "2026-09-01", "2026-09-28", True),  # The first of the month.
        ("2025-05-10", "2025-09-01", "2026-09-01", True),  # A year ago.
        ("2026-05-17T", "2026-05-18T", "2026-05-10", True),  # A time, which has passed midnight.
        ("2026-05-17", "2026-05-18", "2026-05-10", False),
        ("2026-06-07", "2026-07-06", "2026-05-10", False),
        ("2019-03-04", "2019-04-03", "2026-09-01", False),
        ("2019-13-04", "2019-04-13", "2026-05-10", False),
    ],
)
def test_a_date_moves_with_the_clock_by_about_the_time_that_has_passed(old, new, today, is_the_clock):
    found = moved_with_clock(old, new, recorded_on=date(2026, 5, 10), today=date.fromisoformat(today))
    assert found is is_the_clock
