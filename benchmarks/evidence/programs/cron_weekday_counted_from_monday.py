"""Nothing raises: a scheduler counts cron's weekdays from Monday, so the bin reminder comes a day late."""

import calendar

from agents import Agent, Runner, function_tool
from chores import amid_chores

reminders = {}


@function_tool
def cancel_reminder(label: str) -> dict:
    """Remove a reminder, if there is one."""
    if reminders.pop(label, None) is None:
        return {"ok": False, "error": f"no reminder is called {label}"}
    return {"ok": True}


@function_tool
def add_weekly(label: str, cron: str) -> dict:
    """Add a reminder, given a standard cron expression."""
    minute, hour, _, _, weekday = cron.split()
    reminders[label] = f"{calendar.day_name[int(weekday)]} {hour}:{minute}"
    return {"ok": True, "fires": reminders[label]}


def main():
    agent = Agent(name="household", model="house-planner", tools=[cancel_reminder, add_weekly])
    with amid_chores():
        Runner.run_sync(agent, "Drop any recycling reminder. Remind me of the bins on Wednesdays at 19:30.")
    print(reminders["bins"])


main()
