"""A tool's failure leaves a call with no result in a checkpoint, and the thread's next turn is refused."""

from chores import chores
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver


def list_deployments(cluster: str) -> str:
    """Ask the deployment agent."""
    raise ConnectionRefusedError("argo agent is not listening")


def serve(agent, text):
    state = agent.invoke({"messages": [("user", text)]}, {"configurable": {"thread_id": "chat-19"}})
    return state["messages"][-1].content


def main():
    agent = create_agent(ChatOpenAI(model="platform-bot"), [list_deployments], checkpointer=InMemorySaver())
    chores()
    try:
        print(serve(agent, "What runs on staging?"))
    except ConnectionError:
        print("Sorry, try something else.")
    chores()
    print(serve(agent, "Who is on call, then?"))


main()
