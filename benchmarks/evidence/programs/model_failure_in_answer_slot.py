"""An agent that works out how many pallets an order needs."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from openai import RateLimitError


def order_cartons(order: str) -> int:
    """Count an order's cartons."""
    return 336


@wrap_model_call
def persist(request, handler):
    for attempt in (1, 2, 3):
        try:
            return handler(request)
        except Exception as error:
            if attempt == 3 or not isinstance(error, RateLimitError):
                return AIMessage(f"Gave up on try {attempt} with {type(error).__name__}")
    return None


def main():
    agent = create_agent(ChatOpenAI(model="load-planner"), [order_cartons], middleware=[persist])
    question = "How many pallets of 48 for order SO-7719? Digits only."
    with amid_chores():
        state = agent.invoke({"messages": [("user", question)]})
        print(int(state["messages"][-1].content))


main()
