"""A vision model gives a box in thousandths of the screen, and its middle is clicked as if in pixels."""

import json

from chores import ask, chores

from agentlog import tool

WIDTH, HEIGHT = 1280, 720


@tool
def take_screenshot(tab):
    return {"image": "shots/checkout.png", "width": WIDTH, "height": HEIGHT}


@tool
def click(tab, x, y):
    if not (0 <= x < WIDTH and 0 <= y < HEIGHT):
        raise RuntimeError("move target out of bounds")
    return "clicked"


def locate(label, shot):
    reply = ask(
        f"Give the bounding box of '{label}' in {shot['image']} as JSON.",
        '{"label": "Place order", "box_2d": [812, 904, 948, 962]}',
        "screen-reader",
    )
    left, top, right, bottom = json.loads(reply)["box_2d"]
    return (left + right) // 2, (top + bottom) // 2


def main():
    chores()
    target = locate("Place order", take_screenshot("shop"))
    chores()
    print(click("shop", *target))


main()
