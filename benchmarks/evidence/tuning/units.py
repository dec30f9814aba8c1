"""Bugs in which a value is taken in the wrong unit, or for the wrong type."""

from benchmarks.evidence.cases import Case
from tests.model_server import Verbatim

_TOO_MANY_REQUESTS = Verbatim(
    '{"error": {"message": "Too many requests."}}',
    status=429,
    headers={"retry-after": "Wed, 05 Mar 2031 09:30:00 GMT"},
)

CASES = {
    "leading_zero": Case(
        {
            "the address that was refused": "could not be verified & 52 Elm Ave, 2139",
            "the file has the zero": "download_winners & 02139",
        },
        "download_winners",
        ["buy_label"],
        "4",
    ),
    "thousandth_box": Case(
        {
            "the point that was refused": "out of bounds & 880 & 933",
            "the box that the model gave": "screen-reader & 812, 904, 948, 962",
            "the screen is not so tall": "height:720 | HEIGHT:720",
        },
        "screen-reader",
        ["take_screenshot", "click"],
        "clicked",
    ),
    "megabit_link": Case(
        {
            "the time that ran out": "deadline exceeded & 338",
            "the speed is in megabits": "probe_link & mbps:240",
            "the size is in megabytes": "describe_archive & mb:54000",
        },
        "probe_link",
        ["describe_archive", "copy_archive"],
        "copied",
    ),
    "retry_after_date": Case(
        {
            "the wait is a date": "ValueError & 05 Mar 2031 09:30:00 GMT",
            "it came with a refused request": "digest-writer & 429 | digest-writer & RateLimitError"
            " | RateLimitError & Too many requests",
        },
        "digest-writer",
        ["unread_threads"],
        "The office moves on Friday; renew your badge.",
        [_TOO_MANY_REQUESTS, "The office moves on Friday; renew your badge."],
    ),
    "weekday_number": Case(
        {
            "the day that was refused": "no slots on that day & 2031-03-07",
            "the clinic's numbers, and what it means by them": "weekdays:[2,4] & Tuesdays and Thursdays",
        },
        "opening_days",
        ["get_referral", "book_visit"],
        "booked for 2031-03-11",
    ),
}
