"""The model names a tool that does not exist, after a long explanation."""

import json

from chores import ask, chores

TOOLS = {"search_flights": print, "book_flight": print, "cancel_booking": print}


def act(state, history, options):
    action = json.loads(state["reply"].splitlines()[-1])
    return TOOLS[action["tool"]](action["input"])


chores()
thought = "Let me think about what the traveller needs before I pick anything. " * 30
reply = ask("Get me to Oslo.", thought + '\n{"tool": "find_flights", "input": "OSL"}', model="agent")
chores()
act({"reply": reply}, [thought] * 20, {"retries": 2, "verbose": False})
