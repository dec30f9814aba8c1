"""Trimming a chat cuts between a tool call and its result, and the provider refuses what is left."""

from chores import amid_chores
from langchain_core.messages import HumanMessage, trim_messages
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def ferry_times(port: str) -> str:
    """List today's sailings to a port."""
    return f"{port}: 09:10, 13:40 and 17:25"


def main():
    model = ChatOpenAI(model="ferry-desk").bind_tools([ferry_times])
    chain = trim_messages(max_tokens=3, token_counter=len, strategy="last") | model
    history = []
    with amid_chores():
        for question in ("When can I sail to Skarra?", "Can I bring a bicycle?"):
            history.append(HumanMessage(question))
            history.append(chain.invoke(history))
            while history[-1].tool_calls:
                history += [ferry_times.invoke(each) for each in history[-1].tool_calls]
                history.append(chain.invoke(history))
            print(history[-1].content)


main()
