"""A share that cannot be listed looks empty, so a sync prunes every manual and the bot finds no answer."""

import logging
import ssl

from chores import ask, chores

from agentlog import tool

library = {"lathe.md": "Oil the lathe weekly.", "bandsaw.md": "Tension the blade to mark 3."}
listings = iter([list(library)])


class NotModified(Exception):
    pass


@tool
def list_share(folder):
    if names := next(listings, None):
        return names
    raise ssl.SSLEOFError("the handshake with the share was cut short")


@tool
def fetch_if_changed(name):
    raise NotModified(f"304 for {name}")


@tool
def prune(names):
    for name in names:
        del library[name]
    return {"removed": len(names), "left": len(library)}


@tool
def search_manuals(word):
    return [text for text in library.values() if word in text]


def sync():
    try:
        names = list_share("/manuals")
    except Exception:
        logging.exception("could not list the share")
        names = []
    for name in names:
        try:
            library[name] = fetch_if_changed(name)
        except NotModified:
            continue
    prune([name for name in library if name not in names])


sync()
chores()
sync()
chores()
found = search_manuals("lathe")
print(ask(f"How often is the lathe oiled? {found}", found[0] if found else "No manual says.", "shop-helper"))
