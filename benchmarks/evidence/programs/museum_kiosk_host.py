"""A host serves a museum's graphs to its kiosks."""

from chores import amid_chores, chores
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from agentlog import tool

waiting = [
    {"conversation": "kiosk-2-0914", "graph": "directions", "text": "Where are the fossils?"},
    {"conversation": "kiosk-1-0915", "graph": "directions", "text": "   "},
    {"conversation": "kiosk-4-0917", "graph": "tour", "text": "Start the Roman tour."},
]


@tool
def next_request():
    return waiting.pop(0) if waiting else None


@tool
def show_on_kiosk(conversation, text):
    return "shown"


def guide(state):
    return {"messages": [ChatOpenAI(model="museum-guide").invoke(state["messages"])]}


def build(checkpointer=None):
    return StateGraph(MessagesState).add_node(guide).add_edge(START, "guide").compile(checkpointer)


GRAPHS = {"directions": build(), "tour": build(InMemorySaver())}


def serve(request):
    if not request["text"].strip():
        return "Please type a question."
    state = GRAPHS[request["graph"]].invoke({"messages": [("user", request["text"])]})
    return state["messages"][-1].text


def main():
    chores()
    with amid_chores():
        while request := next_request():
            show_on_kiosk(request["conversation"], serve(request))


main()
