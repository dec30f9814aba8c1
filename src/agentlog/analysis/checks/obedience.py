"""Signs that a reply which could not be read is just what its request led to."""

from __future__ import annotations

import re
from itertools import pairwise

from agentlog.analysis import exchanges
from agentlog.analysis.origins.sightings import leaves
from agentlog.journal.recording import Step
from agentlog.wire.loose import parsed

_LONGEST_WORD = 20
_REASONS_FIRST = r"step by step|(?:explain|reason|think).{0,80}\b(?:then|first|before)"
# A mark in the reply, and the words by which a prompt asks for it.
_FORMS = {
    "```": "code (?:block|fence)|fenced",
    r"\$": "dollar sign|currency symbol",
    ",": "thousands? separator",
    r"\d ?%": "percent",
    r"\}\s*\n\s*\{": r"(?:per|each|own) line|jsonl|json lines|ndjson",
    r"^\W*\{'": r"python (?:dict|literal)|\{'",
    r"[a-z]{2} [a-z]{2}.{0,80}[.:\n]\s{0,4}[\d{]": _REASONS_FIRST,
}
_FORBIDS = re.compile(r"(?i)\b(?:no|not|never|without|avoid|omit|strip)\b|n't\b")
_TAG_OR_LABEL = re.compile(r"<\w+>|(?m:^[A-Z][A-Za-z ]{1,20}:)|\b[A-Z_]{5,20}$")
_OF_A_FORM = re.compile(
    r"(?i)\b(?:numbers?|numer\w+|digits?|int(?:eger)?|float|decimal|figure|only|just|nothing else|json|format"
    r"|like|for example|index|score|grade|rat(?:e|ing)|scale|between \d|\d ?(?:-|to|and) ?\d+)\b"
)
_NUMBER = re.compile(r"\d+")
_ASKS_FOR_ITS_INPUT = re.compile(
    r"(?i)\b(?:please|(?:can|could) you) (?:provide|share|paste|send|attach|upload)\b"
    r"|(?:\bnot|n\Wt) (?:know|tell|answer|find)\b[^.]{0,40}\b(?:context|documents?|information)\b"
)
_MISSES_SOMETHING = re.compile(
    r"(?i)(?:\bno|\bnot|n\Wt)\b[^.]{0,40}\b(?:provided?|included?|attached|state|mention|contain)\b"
    r"|\bI(?:\Wd| would)? need (?:the|your|more|to know)\b"
    r"|\bI (?:was|have) ?n\W?o?t (?:been )?(?:given|told)\b"
    r"|\bI can\W?(?:no)?t\b[^.]{0,60}\bwithout\b"
    r"|(?:\bnot|n\Wt) (?:have|see) (?:access|any?|a|the|your)\b"
)


def did_as_asked(call: Step, reply: str) -> bool:
    """The request named the reply's form, began the reply or cut it short, or lacked what it spoke of."""
    asked = exchanges.prompt(call)
    if asked is None:
        return False
    reply = reply[:4_000].strip()
    is_begun = bool(asked.messages) and asked.messages[-1].role == "assistant"
    is_stopped = "stop_sequences" in asked.settings and reply.count("{") > reply.count("}")
    prompt = "\n".join([asked.system, *(text for _, text in exchanges.split(asked)[1])])
    may_have_lacked_it = lacked_input(reply) or (_MISSES_SOMETHING.search(reply) and "{" not in reply)
    return is_begun or is_stopped or bool(may_have_lacked_it) or _names_the_form(prompt, reply)


def asks_for_a_number(call: Step) -> bool:
    """It may have: the request sets some form, or is not all on record."""
    asked = exchanges.prompt(call) if exchanges.is_whole(call) else None
    wishes = [asked.system, *(one.text for one in asked.messages if one.role == "user")] if asked else []
    return not asked or any(map(_OF_A_FORM.search, wishes))


def lacked_input(reply: str) -> bool:
    return _ASKS_FOR_ITS_INPUT.search(reply) is not None and "{" not in reply


def allows_null(call: Step, key: str) -> bool:
    """The prompt speaks of null, or a schema in the request lets that key be null."""
    if re.search(r"\b(?:null|None)\b", " ".join(exchanges.new_input(call))):
        return True
    return "null" in in_its_schema(call, key)


def in_its_schema(call: Step, key: str) -> list[object]:
    """All that the request's schemas say of that key."""
    found = leaves(parsed((call.request_body() or b"").decode(errors="replace")))
    return [leaf for path, leaf in found if ("properties", key) in pairwise(path)]


def _names_the_form(prompt: str, reply: str) -> bool:
    """In a sentence that does not forbid it."""
    wishes = "\n".join(one for one in re.split(r"[.!?]\s|\n", prompt) if not _FORBIDS.search(one))
    if any(re.search(mark, reply, re.S) and re.search(words, wishes, re.I) for mark, words in _FORMS.items()):
        return True
    if any(mark in wishes for mark in _TAG_OR_LABEL.findall(reply)[:5]):
        return True
    # A word to say where there is no value often follows a "no". An example may have other digits.
    like = _NUMBER.sub(r"\\d+", re.escape(reply))
    return 0 < len(reply) <= _LONGEST_WORD and re.search(rf"(?<!\w){like}(?!\w)", prompt) is not None
