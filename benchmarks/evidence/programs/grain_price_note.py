"""An agent tells a farmer what a load of grain would fetch."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.tools import tool
from langchain_openai import ChatOpenAI

FEEDS = {
    "malting barley": [("2030-08-12", 168.0), ("2030-08-13", 169.5), ("2030-08-14", 171.0)],
    "feed wheat": [("2031-08-12", 203.0), ("2031-08-13", 201.5), ("2031-08-14", 204.0)],
}


@tool
def closing_price(grain: str, day: str) -> dict:
    """The latest closing price per tonne, up to a day."""
    traded, price = max(row for row in FEEDS[grain] if row[0] <= day)
    return {"grain": grain, "traded": traded, "per_tonne": price}


@tool
def weighbridge_ticket(ticket: str) -> dict:
    """What a load held and weighed."""
    return {"ticket": ticket, "grain": "malting barley", "tonnes": 20}


def main():
    agent = create_agent(
        ChatOpenAI(model="grain-broker"),
        [closing_price, weighbridge_ticket],
        system_prompt="Today is 2031-08-14. Value loads at the close.",
    )
    with amid_chores():
        state = agent.invoke({"messages": [("user", "What is load WB-208 worth today?")]})
    print(state["messages"][-1].text)


main()
