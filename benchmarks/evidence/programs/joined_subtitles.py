"""A model translates two subtitles as one line, so there are fewer lines than cues."""

from chores import ask, chores

from agentlog import tool

SPOKEN = [
    "Bonjour.",
    "Le train est parti ?",
    "Il y a dix minutes.",
    "Si j'avais su,",
    "je serais venu à pied.",
]
SPOKEN += ["Le prochain est à midi.", "Merci quand même."]
ENGLISH = """Hello.
Has the train left?
Ten minutes ago.
Had I known, I would have walked.
The next one is at noon.
Thanks anyway."""


@tool
def load_cues(film):
    return [{"at": 2.5 * place, "text": text} for place, text in enumerate(SPOKEN)]


def translate(cues):
    source = "\n".join(cue["text"] for cue in cues)
    return ask(f"Translate into English, line for line:\n{source}", ENGLISH, "subtitler").splitlines()


def timed(cues, lines):
    return [f"{cue['at']:05.1f} {line}" for cue, line in zip(cues, lines, strict=True)]


chores()
cues = load_cues("la-gare")
lines = translate(cues)
chores()
print("\n".join(timed(cues, lines)))
