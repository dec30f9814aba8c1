"""Nothing raises: a voice adapter speaks every token of a graph, with those of a node's private check."""

from chores import chores
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph

from agentlog import tool

LINES = {"urgent": "An engineer is on the way.", "routine": "We will call you on Monday."}


def triage_call(state: MessagesState):
    prompt = f"Is this urgent or routine? {state['messages'][-1].text}"
    note = ChatOpenAI(model="lift-triage").invoke(prompt).text
    return {"messages": [AIMessage(LINES["urgent" if "urgent" in note else "routine"])]}


@tool
def speak(words):
    return {"seconds": len(words) // 14}


def reply_to(app, heard):
    events = app.stream({"messages": [("user", heard)]}, stream_mode="messages")
    tokens = [message.text for message, _ in events if isinstance(message, AIMessageChunk)]
    return "".join(tokens)


def main():
    app = StateGraph(MessagesState).add_node(triage_call).add_edge(START, "triage_call").compile()
    chores()
    words = reply_to(app, "The lift has stopped between floors and I am in it.")
    speak(words)
    chores()
    print(words)


main()
