"""A chat is saved through its messages' base class, which drops their tool calls, and cannot go on."""

from chores import amid_chores, chores
from langchain.agents import create_agent
from langchain_core.chat_history import InMemoryChatMessageHistory
from langchain_core.messages import convert_to_messages
from langchain_openai import ChatOpenAI

from agentlog import tool

chats = {}


@tool
def save_chat(reader, messages):
    chats[reader] = InMemoryChatMessageHistory(messages=messages).model_dump()["messages"]


@tool
def load_chat(reader):
    return [{"role": each["type"], "content": each["content"]} | tool_fields(each) for each in chats[reader]]


def tool_fields(saved):
    if saved["type"] == "tool":
        return {"tool_call_id": saved.get("tool_call_id", "")}
    return {"tool_calls": saved["tool_calls"]} if saved.get("tool_calls") else {}


def due_date(title: str) -> str:
    """Say when a loan ends."""
    return "due on 9 May"


def main():
    agent = create_agent(ChatOpenAI(model="librarian"), [due_date])
    chores()
    save_chat("Ludmila", agent.invoke({"messages": [("user", "When is Salt Roads due?")]})["messages"])
    with amid_chores():
        messages = convert_to_messages([*load_chat("Ludmila"), ("user", "Can I keep it longer?")])
        print(agent.invoke({"messages": messages})["messages"][-1].content)


main()
