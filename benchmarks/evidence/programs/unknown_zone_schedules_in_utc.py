"""A scheduler does not know the zone that the model names and uses UTC, so the sprinklers start at noon."""

import datetime
import logging
import zoneinfo

from chores import amid_chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from agentlog import tool

GARDEN = zoneinfo.ZoneInfo("America/Denver")
starts = []


@tool
def load_zone(name):
    return zoneinfo.ZoneInfo(name)


@tool
def register_controller(serial):
    raise FileExistsError(f"409: controller {serial} is registered already")


def schedule_watering(hour: int, zone: str) -> str:
    """Water the lawn every day at this hour."""
    try:
        where = load_zone(zone)
    except zoneinfo.ZoneInfoNotFoundError:
        logging.error("unknown zone %s, using UTC", zone)
        where = datetime.UTC
    starts.append(datetime.datetime(2031, 7, 1, hour, tzinfo=where))
    return f"first run at {starts[-1].isoformat()}"


def main():
    try:
        register_controller("SP-77")
    except FileExistsError:
        logging.info("known controller")
    agent = create_agent(ChatOpenAI(model="lawn-aide"), [schedule_watering])
    agent.invoke({"messages": [("user", "Water at six each evening, mountain time.")]})


with amid_chores():
    main()
print(f"Watering starts at {starts[0].astimezone(GARDEN):%H:%M}")
