"""Builds a site's Dutch pages from the English ones."""

import re

from chores import chores

from agentlog import llm_call, tool

PAGES = {
    "home": "Come to our [events](/events).",
    "events": "Bring a spade, or [donate](/donate) one.",
    "donate": "Thank you. Back [home](/home).",
}
REPLIES = {
    "home": "Kom naar onze [evenementen](/events).",
    "events": "Neem een schop mee, of [doneer](/doneren) er een.",
    "donate": "Bedankt. Terug naar de [startpagina](/home).",
}


def translate(slug):
    with llm_call("site-translator", f"Translate into Dutch. Keep link targets.\n{PAGES[slug]}") as call:
        call.update(response=REPLIES[slug])
    return REPLIES[slug]


@tool
def prerender(slug, text):
    for target in re.findall(r"\]\(/(\w+)\)", text):
        if target not in PAGES:
            raise LookupError(f"404 /{target}, linked from /nl/{slug}")
    return f"nl/{slug}.html"


chores()
dutch = {slug: translate(slug) for slug in PAGES}
chores()
print(len([prerender(slug, text) for slug, text in dutch.items()]), "pages built")
