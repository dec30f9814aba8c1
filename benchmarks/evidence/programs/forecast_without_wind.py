"""The output needs a field that the tool never gives, so the model asks again until the request limit."""

from chores import amid_chores
from pydantic import BaseModel
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel


class Outlook(BaseModel):
    sky: str
    celsius: int
    wind_knots: int


def find_harbour(name: str) -> str:
    """Give a harbour's station code."""
    return "STN-44"


def station_forecast(station: str) -> dict:
    """Give tomorrow's sky, temperature and wind."""
    return {"sky": "drizzle", "celsius": 9}


def main():
    agent = Agent(
        OpenAIChatModel("sailing-planner"), output_type=Outlook, tools=[find_harbour, station_forecast]
    )
    with amid_chores():
        print(agent.run_sync("Tomorrow at Lerwick?", usage_limits=UsageLimits(request_limit=8)).output)


main()
