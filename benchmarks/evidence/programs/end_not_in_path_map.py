"""A router ends the graph when a message is spam, and its map of paths has no entry for the end."""

from typing import TypedDict

from chores import amid_chores
from langchain_openai import ChatOpenAI
from langgraph.graph import END, START, StateGraph


class Mail(TypedDict, total=False):
    body: str
    kind: str
    outcome: str


def sort_mail(state):
    return {"kind": ChatOpenAI(model="mail-sorter").invoke(f"question or spam? {state['body']}").content}


def file_ticket(state):
    return {"outcome": "ticket"}


def next_stop(state):
    return END if state["kind"] == "spam" else "file"


def main():
    graph = StateGraph(Mail).add_node(sort_mail).add_node(file_ticket).add_edge(START, "sort_mail")
    app = graph.add_conditional_edges("sort_mail", next_stop, {"file": "file_ticket"}).compile()
    with amid_chores():
        bodies = ["Where is my invoice?", "You have won a yacht!"]
        print([app.invoke({"body": body}).get("outcome") for body in bodies])


main()
