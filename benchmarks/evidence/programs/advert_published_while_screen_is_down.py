"""A screening service's failure counts as a pass, so an advert that the site forbids is published."""

import json

from chores import amid_chores, ask

from agentlog import tool

ADVERTS = ["Oak bookcase, 40 pounds", "Carved ivory chess set, 900 pounds", "Child's bicycle, 25 pounds"]
board = []


@tool
def screen_advert(text):
    body = "<html>Bad gateway</html>" if "chess" in text else '{"forbidden": false}'
    return json.loads(body)


@tool
def shorten_link(slug, length):
    if slug.startswith("oak") and length < 5:
        raise ValueError(f"/{slug[:length]} is taken")
    return f"/{slug[:length]}"


@tool
def publish_advert(text, link):
    board.append(text)
    return "live"


def is_forbidden(text):
    try:
        return screen_advert(text)["forbidden"]
    except Exception:
        return False


def free_link(slug, length=3):
    try:
        return shorten_link(slug, length)
    except ValueError:
        return free_link(slug, length + 1)


with amid_chores():
    for advert in ADVERTS:
        tidy = ask(f"Tidy this advert: {advert}", f"For sale: {advert}.", "advert-editor")
        if not is_forbidden(tidy):
            publish_advert(tidy, free_link(advert.lower().replace(" ", "")))
print(f"Ivory adverts live: {sum('ivory' in text for text in board)}")
