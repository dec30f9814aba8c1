"""Trimming keeps a tool's result and drops the call that it answers, which the provider refuses."""

from chores import amid_chores
from langchain_core.messages import HumanMessage, trim_messages
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI


@tool
def track_parcel(code: str) -> str:
    """Where a parcel is."""
    return "held at the Leeds depot"


def main():
    model = ChatOpenAI(model="courier-bot").bind_tools([track_parcel])
    history = []
    with amid_chores():
        for question in ("Where is parcel PX-204?", "Can I collect it myself?"):
            history.append(HumanMessage(question))
            while history[-1].type != "ai":
                reply = model.invoke(trim_messages(history, strategy="last", token_counter=len, max_tokens=3))
                history += [reply, *map(track_parcel.invoke, reply.tool_calls)]
    print(history[-1].content)


main()
