"""A bot that polls for due reminders and words each one with a model."""

from chores import amid_chores

from agentlog import llm_call, tool

reminders = {3: {"text": "Open the greenhouse vents", "every_hours": 24, "next_at": "2031-05-06T07:00"}}
sent = []


def complete(prompt):
    with llm_call("nudge-writer", prompt) as call:
        text = f"Good morning! {prompt.partition(': ')[2]}, please."
        call["response"] = text
    return text


@tool
def due_reminders(now):
    return [{"id": number, **row} for number, row in reminders.items() if row["next_at"] <= now]


@tool
def send_message(text):
    sent.append(text)


@tool
def mark_delivered(number, now):
    reminders[number]["delivered_at"] = now
    return dict(reminders[number])


def poll(now):
    for reminder in due_reminders(now):
        send_message(complete(f"Word this reminder kindly: {reminder['text']}"))
        mark_delivered(reminder["id"], now)


with amid_chores():
    for clock in ("06:59", "07:00", "07:01", "07:02", "07:03", "07:04"):
        poll(f"2031-05-06T{clock}")
    print("messages sent:", len(sent))
