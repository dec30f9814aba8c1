"""Whether text holds any of a few words. Most text holds none, and is spared the search for secrets."""

import re
from collections.abc import Callable, Iterable

_RAREST_FIRST = b"/zqxjkvbpygfwmucldrhsnioate"


def searches_for(words: Iterable[bytes]) -> list[Callable[[bytes], object]]:
    """One of them succeeds on any text that holds one of the words.

    Each starts from one rare letter. That takes a third of the time of a `find` for each word, and one
    pattern for all the words would be slower still, since only a leading literal is scanned for quickly.
    """
    branches: dict[bytes, list[bytes]] = {}
    for word in words:
        at = next((word.index(letter) for letter in _RAREST_FIRST if letter in word), 0)
        branch = b"%b(?<=%b)" % (re.escape(word[at + 1 :]), re.escape(word))
        branches.setdefault(re.escape(word[at : at + 1]), []).append(branch)
    return [re.compile(b"%b(?:%b)" % (letter, b"|".join(rest))).search for letter, rest in branches.items()]
