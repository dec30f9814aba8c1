"""Nothing raises: a guard counts calls by the tool's name, and stops a job that needs one call a sample."""

from chores import amid_chores
from langchain.agents import create_agent
from langchain.agents.middleware import after_model
from langchain.messages import AIMessage
from langchain.tools import tool
from langchain_openai import ChatOpenAI

ACIDITY = {"S1": 6.4, "S2": 6.9, "S3": 7.1, "S4": 6.6, "S5": 4.8}


@tool
def titrate(sample: str) -> float:
    """Give the pH of a soil sample."""
    return ACIDITY[sample]


@after_model
def stop_runaway(state, runtime):
    replies = [each for each in state["messages"] if isinstance(each, AIMessage)]
    names = [call["name"] for each in replies for call in each.tool_calls]
    if names and names.count(names[-1]) > 4:
        return {"messages": [AIMessage("Stopped: the agent was going in circles.", id=replies[-1].id)]}
    return None


def main():
    agent = create_agent(ChatOpenAI(model="soil-chemist"), [titrate], middleware=[stop_runaway])
    with amid_chores():
        state = agent.invoke({"messages": [("user", "Which of samples S1 to S5 is the most acid?")]})
    print(state["messages"][-1].text)


main()
