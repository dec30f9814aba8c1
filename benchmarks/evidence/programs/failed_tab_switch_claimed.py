"""A switch to a tab that has closed is reported as done, and the agent acts on the page that it was on."""

import contextlib

from chores import amid_chores, ask

from agentlog import tool

tabs = {"a41c": ["Basket", "Remove"], "9f07": ["Card payment", "Confirm"]}
focus = {"tab": "a41c"}


@tool
def list_tabs():
    return {tab: page[0] for tab, page in tabs.items()}


def activate(tab):
    if tab not in tabs:
        raise LookupError(f"no open tab has the id {tab}")
    focus["tab"] = tab


@tool
def switch_tab(tab):
    with contextlib.suppress(LookupError):
        activate(tab)
    return f"Now on tab {tab}"


@tool
def press(button):
    title, *buttons = tabs[focus["tab"]]
    if button not in buttons:
        raise LookupError(f"the page {title} has no button {button}")
    return f"Pressed {button}"


def pay():
    tab = ask(f"Tabs: {list_tabs()}. Which is for paying?", "9f07", "checkout-pilot")
    del tabs["9f07"]  # The payment window expires while the model thinks.
    return press(ask(f"{switch_tab(tab)}. Which button?", "Confirm", "checkout-pilot"))


with amid_chores():
    print(pay())
