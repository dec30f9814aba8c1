"""Words for where a value that the user named came from, and where it was used."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentlog.short_text import clip, compact

if TYPE_CHECKING:
    from agentlog.analysis.mentions import Mention
    from agentlog.analysis.origins.links import Origin
    from agentlog.analysis.value_trail import ValueTrail

_VERBS = {
    "prompt": "was sent",
    "reply": "wrote",
    "args": "was given",
    "output": "printed",
    "error": "failed with",
}
_MOST_USERS = 3
_ROOM = 200

_EVIDENCE = {
    "text": "it is in the text",
    "part": "it holds an id from here",
    "descriptor": "the same type, size and start",
    "id": "it holds this reply's id or message",
    "container": "it is part of the result",
    "rare": "the only such result",
    "arguments": "the same value, for the same arguments",
    "name": "the same value under the same name",
    "assigned": "the code assigns it from this call",
    "computed": "the code computes it from this call",
    "total": "it outweighs the other results in their sum or mean",
    "asked": "the model asked for it",
    "request": "it is in the request",
}


def how_known(origin: Origin) -> str:
    if origin.by == "rare" and origin.step.tag == "llm" and not (origin.value and origin.value.data):
        return "the newest reply, and empty"
    return _EVIDENCE.get(origin.by, "the same value") + (f", at {origin.path}" if origin.path else "")


def origin_and_uses(trail: ValueTrail) -> str:
    """Speaks of the step of `trail.first` as "it"."""
    first = trail.first
    value, place = compact(clip(first.text, 60)), clip(first.place, 80)
    if first.passage.is_written:
        text = f"the model wrote {value} in its {place}, and no recorded prompt or result held that before"
    elif first.passage.role == "prompt":
        text = f"{value} first came in a {place} that it was sent"
    elif first.passage.role == "args":
        text = f"{value} first came in its {place}, from no recorded step"
    else:
        text = f"{value} first came from its {place}"
    if (later := trail.supplier) and later.step is not first.step:
        text += f"; {clip(later.step.name, 60)} also returned it"
    if trail.may_be_chance:
        text += "; so common a value may match by chance"
    users = [clip(name, 60) for name in dict.fromkeys(each.step.name for each in trail.uses)]
    more = " and others" * (len(users) > _MOST_USERS)
    return f"{text}; used by {', '.join(users[:_MOST_USERS])}{more}" if users else text


def what_it_did(mention: Mention) -> str:
    verb = _VERBS.get(mention.passage.role, "returned")
    around = "" if str(mention.near) == mention.text else f": {clip(compact(mention.near), _ROOM)}"
    return f"{verb} {compact(clip(mention.text, 60))} in {clip(mention.place, 80)}{around}"
