"""A clinic numbers weekdays from Sunday and Python from Monday, so a visit is booked on a closed day."""

from datetime import date, timedelta

from chores import chores

from agentlog import tool


@tool
def opening_days(clinic):
    return {"clinic": clinic, "weekdays": [2, 4], "summary": "Tuesdays and Thursdays"}


@tool
def get_referral(patient):
    return {"patient": patient, "clinic": "audiology", "not_before": "2031-03-07"}


@tool
def book_visit(patient, clinic, day):
    if date.fromisoformat(day).strftime("%a") not in ("Tue", "Thu"):
        raise ValueError("no slots on that day")
    return f"booked for {day}"


def first_open_day(clinic, earliest):
    weekdays = opening_days(clinic)["weekdays"]
    week = (date.fromisoformat(earliest) + timedelta(days) for days in range(7))
    return next(day for day in week if day.weekday() in weekdays).isoformat()


def main():
    chores()
    referral = get_referral("PT-4410")
    day = first_open_day(referral["clinic"], referral["not_before"])
    chores()
    print(book_visit(referral["patient"], referral["clinic"], day))


main()
