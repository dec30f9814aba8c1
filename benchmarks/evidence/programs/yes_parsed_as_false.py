"""Nothing raises: a parser knows only the word true, so a model's yes leaves a gas leak as a routine job."""

import base64
import binascii

from chores import amid_chores, ask

from agentlog import tool

INBOX = {
    "R-71": base64.b64encode(b"The hall smells strongly of gas.").decode(),
    "R-72": "probe",
    "R-73": base64.b64encode(b"A cupboard door squeaks.").decode(),
}
dead_letters = []


@tool
def decode_request(payload):
    return base64.b64decode(payload, validate=True).decode()


@tool
def park_message(number, reason):
    dead_letters.append((number, reason))


@tool
def as_boolean(answer):
    return answer.strip().lower() == "true"


def is_emergency(text):
    return as_boolean(ask(f"Is this repair an emergency? {text}", "Yes" if "gas" in text else "No", "triage"))


urgent = []
with amid_chores():
    for number, payload in INBOX.items():
        try:
            text = decode_request(payload)
        except binascii.Error as problem:
            park_message(number, str(problem))
            continue
        if is_emergency(text):
            urgent.append(number)
print("call out:", ", ".join(urgent) or "nobody")
