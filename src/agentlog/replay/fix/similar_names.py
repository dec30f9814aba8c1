"""Whether two names are the same name, differently written."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agentlog.replay.fix.source import Declined

# In shorter words, one changed letter is too often another word: date and data, host and cost.
_SHORTEST_WITH_A_WRONG_LETTER = 7
_SHORTEST_WITH_A_LOST_LETTER = 4
# Words that are one typo apart, and are both common in programs.
_DISTINCT = (
    "count county country", "state estate stage stat", "form from forum", "trail trial", "plan plant plane",
    "sore score store", "cost coast", "time timer", "use user", "own owner", "rate rater rated", "line lien",
    "code coder", "sale scale", "char chart chat", "read ready thread", "unit unite", "path patch",
    "mode model", "cat cart", "post posit", "even event", "file filer", "new news", "man main mean",
    "employee employer", "reviewer reviewed", "receiver received", "assignee assigner assigned",
    "provider provided", "approver approved", "reporter reported", "resolver resolved",
)  # fmt: skip


def near_miss(wanted: str, existing: Iterable[object]) -> str | None:
    """The one name that `wanted` is a typo for. Declines if there are two."""
    names = [name for name in dict.fromkeys(existing) if type(name) is str and name != wanted]
    near = [name for name in names if _is_near(wanted, name) and "<redacted:" not in name]
    if len(near) > 1:
        raise Declined(
            f"{wanted!r} is close to {' and '.join(map(repr, near))}, and the record cannot say which"
        )
    return near[0] if near else None


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\s_.\ufeff-]+", spaced.casefold())


def is_plural_of(plural: str, singular: str) -> bool:
    plural, singular = "".join(words(plural)), "".join(words(singular))
    return plural in (singular + "s", singular + "es", singular.removesuffix("y") + "ies")


def _is_near(one: str, other: str) -> bool:
    ours, theirs = words(one), words(other)
    if "".join(ours) == "".join(theirs):
        return bool(ours)
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    if len(ours) == len(theirs):
        differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
        return len(differing) == 1 and _is_typo(*differing[0])
    return _is_typo("".join(ours), "".join(theirs))


def _is_typo(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if any({one, other} <= set(group.split()) for group in _DISTINCT) or one[:1] != other[:1]:
        return False
    if len(short) > 1 and is_plural_of(long, short):
        return True
    if len(long) == len(short) + 1 >= _SHORTEST_WITH_A_LOST_LETTER:
        return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
    if len(long) != len(short):
        return False
    match [at for at in range(len(one)) if one[at] != other[at]]:
        case [at]:
            return len(one) >= _SHORTEST_WITH_A_WRONG_LETTER and at < len(one) - 1
        case [at, following]:
            return following == at + 1 and one[at] + one[following] == other[following] + other[at]
    return False
