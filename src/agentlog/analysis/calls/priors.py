"""What a function's source says about its chance to be at fault, whatever values it had."""

from __future__ import annotations

import math
import re
from collections import Counter
from pathlib import PurePath

from agentlog.journal.calls import Function

_CHARS_OF_A_STATEMENT, _MANY_STATEMENTS = 20, 50
_COPIES = re.compile(r'[\w.]+(: [^=]+)? = ([\w.]+|\[\]|\{\}|"")|return( [\w.]+)?|pass|try:|else:')
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_COMMON_WORDS = frozenset((
    "test", "tests", "get", "set", "the", "with", "init", "locals", "lambda", "and", "not", "self", "assert",
    "return", "none", "true", "false", "for", "if", "in", "is", "or",
))  # fmt: skip


def logic(function: Function) -> float:
    """From 0 to 1. A fault is far likelier in much code than in little, and seldom in a plain copy."""
    size = sum(len(each.code) for each in function.statements.values() if not _COPIES.fullmatch(each.code))
    return min(1.0, math.log1p(size / _CHARS_OF_A_STATEMENT) / math.log(_MANY_STATEMENTS))


class Wording:
    """A test is named after what it checks, in the words of the code that does it."""

    def __init__(self, test: str, functions: list[Function]) -> None:
        self._asked = _words(test)
        users = Counter(word for each in functions for word in self._asked & _words_of(each))
        self._rarity = {word: math.log((len(functions) + 1) / (count + 0.5)) for word, count in users.items()}

    def of_name(self, function: Function) -> float:
        """The share of its class, name and module that the test's name has."""
        own = _words(f"{function.name} {PurePath(function.file).stem}")
        return len(own & self._asked) / len(own) if own else 0

    def of_code(self, function: Function) -> float:
        """The share of the test's name that its code has. A word that few functions use counts for more."""
        own = _words_of(function)
        shared = sum(rarity for word, rarity in self._rarity.items() if word in own)
        return shared and shared / sum(self._rarity.values())


def _words_of(function: Function) -> set[str]:
    return _words(" ".join([function.name, *(each.code for each in function.statements.values())]))


def _words(text: str) -> set[str]:
    """Cut short, so that "escapes" matches "escaping"."""
    found = map(str.lower, _WORD.findall(text))
    return {word[:5] for word in found if len(word) > 1 and word not in _COMMON_WORDS}
