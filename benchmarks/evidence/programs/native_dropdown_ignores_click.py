"""A dropdown's list is drawn outside the page, so clicks on an option succeed and choose nothing."""

from chores import amid_chores, ask

from agentlog import tool

page = {"open": False, "quantity": 1}
SELECT = (905, 214)


@tool
def look_at_screen():
    if page["open"]:
        return f"Quantity shows {page['quantity']}. Its list is open, with 4 at 905,302."
    return f"Quantity shows {page['quantity']}. Its box is at 905,214."


@tool
def mouse_click(x, y):
    # Only the page gets the event, and an open list is no part of the page.
    page["open"] = (x, y) == SELECT
    return "clicked"


def run(goal):
    for _ in range(8):
        screen = look_at_screen()
        if "shows 4" in screen:
            return "4 are ordered."
        place = ask(f"{goal}\n{screen}", "905 302" if "is open" in screen else "905 214", "pointer-agent")
        mouse_click(*map(int, place.split()))
    raise RuntimeError("the goal was not reached in 8 steps")


with amid_chores():
    print(run("Order four monitors."))
