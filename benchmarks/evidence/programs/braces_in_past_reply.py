"""A chat's earlier messages are made into templates, so a reply that had JSON in it breaks the next turn."""

from chores import chores
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI

history = []


def chat(question):
    prompt = ChatPromptTemplate([("system", "Help with the proxy."), *history, ("human", "{question}")])
    reply = (prompt | ChatOpenAI(model="proxy-guide")).invoke({"question": question}).content
    history.extend([("human", question), ("ai", reply)])
    return reply


def main():
    chat("Which port does it use?")
    chores()
    chat("How do I keep idle links open?")
    chores()
    print(chat("Do I have to restart it?"))


main()
