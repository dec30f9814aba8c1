"""Sorts new mail under labels."""

import contextlib

import openai
from chores import amid_chores

from agentlog import tool

MAIL = {
    "e-71": "Spring sale: a third off all tents",
    "e-72": "Your water bill of 64.20 is due on Friday",
    "e-73": "Dinner at ours on Sunday?",
}
LABELS = ["Offers", "Bills", "Personal", "Other"]
client = openai.OpenAI()
existing = {"Bills", "Other"}
labelled = {}


@tool
def create_label(name):
    if name in existing:
        raise FileExistsError(f"409: label {name} exists")
    existing.add(name)


@tool
def read_mail(mail_id):
    return MAIL[mail_id]


@tool
def apply_label(mail_id, label):
    labelled[mail_id] = label


def categorise(text):
    messages = [{"role": "user", "content": f"Choose one of {LABELS} for this mail:\n{text}"}]
    try:
        reply = client.chat.completions.create(model="mail-sorter", messages=messages)
    except openai.OpenAIError as error:
        return "Other", str(error)
    return reply.choices[0].message.content, "chosen by the model"


with amid_chores():
    for name in LABELS:
        with contextlib.suppress(FileExistsError):
            create_label(name)
    for mail_id in MAIL:
        label, _reason = categorise(read_mail(mail_id))
        apply_label(mail_id, label)
    print(labelled)
