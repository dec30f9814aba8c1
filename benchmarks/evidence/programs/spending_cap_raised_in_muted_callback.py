"""A callback is meant to stop paid model calls at a cap, and LangChain only logs what it raises."""

from chores import amid_chores
from langchain_core.callbacks import BaseCallbackHandler
from langchain_openai import ChatOpenAI

from agentlog import tool

PLANTS = ["foxglove", "lupin", "sea holly", "yarrow", "catmint"]
labels = {}


@tool
def charge_allowance(used, cap):
    if used >= cap:
        raise RuntimeError(f"the allowance of {cap} calls is spent")
    return used + 1


class Cap(BaseCallbackHandler):
    used = 0

    def on_chat_model_start(self, serialized, messages, **kwargs):
        self.used = charge_allowance(self.used, cap=3)


@tool
def growers_note(plant):
    return {"foxglove": "poisonous", "lupin": "stake it", "yarrow": "dries well", "catmint": "hardy"}[plant]


def main():
    writer = ChatOpenAI(model="label-writer", callbacks=[Cap()])
    for plant in PLANTS:
        try:
            note = growers_note(plant)
        except KeyError:
            note = "nothing special"
        try:
            labels[plant] = writer.invoke(f"Write a pot label for {plant}. Note: {note}.").content
        except RuntimeError:
            break


with amid_chores():
    main()
print(f"{len(labels)} paid calls, with a cap of 3")
