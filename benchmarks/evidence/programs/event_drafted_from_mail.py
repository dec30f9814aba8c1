"""A mail add-on has a model find an appointment in a message, and opens it in the calendar."""

import json
from datetime import datetime

from chores import amid_chores, ask

from agentlog import tool

REPLY = '{"begins": "2031-09-23T15:45:00", "title": "Boiler service"}'


@tool
def selected_mail(folder):
    return "Our engineer will service your boiler on 23 September 2031 at a quarter to four."


def calendar_time(text):
    spans = [(0, 4), (4, 6), (6, 8), (9, 11), (11, 13)]
    return datetime(*(int(text[start:end]) for start, end in spans))


@tool
def open_event(begins, title):
    return f"{title}, {calendar_time(begins):%d %B at %H:%M}"


def add_to_calendar():
    prompt = f"Give the event as JSON with begins (YYYYMMDDTHHMMSS) and title.\n{selected_mail('Inbox')}"
    return open_event(**json.loads(ask(prompt, REPLY, model="mail-reader")))


with amid_chores():
    print(add_to_calendar())
