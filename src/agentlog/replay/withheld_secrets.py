"""The secrets that a run learned from its calls' answers, and that a replay gets only markers for.

Without them a replay redacts a later call otherwise than the run did. Nothing stored can confirm a secret, so
each is given the first word that fits it, and stands for no other word from then on.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote

import msgspec

from agentlog.replay.call_index import MARKER
from agentlog.replay.script import AnyEntry, ModelEntry, Script
from agentlog.replay.secret_places import Place, places_in
from agentlog.values.redaction import known
from agentlog.values.redaction.appearance import looks_generated, looks_like_key, looks_random
from agentlog.values.redaction.documents import BY_NAME
from agentlog.values.redaction.names import hides, is_chosen_by_people, strength
from agentlog.values.redaction.text import marker

_NAME_REACH = 60
_DEFAULT_PASSWORDS = ("admin", "guest", "password", "postgres", "root", "secret", "test")
"""A run learns none of these. Any other word that it does not learn, such as `hidden`, is no password."""
# A secret with a path, a parameter or another field joined to it.
_JOINED = re.compile(r"(?:\A|[/?&,;:=|])(?:[a-z_.-]{2,}\d?|\d+)(?:\Z|[/?&,;:=|])")
_FLAG_OR_ADDRESS = re.compile(r"--?[a-z][a-z-]*|[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+")
_SEPARATOR = re.compile(r"[/?&,;:=|]")


class Withheld(NamedTuple):
    call: int
    """The index of the call that the run learned it from."""
    offset: int
    name: str

    def teach(self, secrets: known.KnownSecrets, word: str) -> None:
        secrets.learn(word, level := strength(self.name))
        if is_chosen_by_people(self.name, level):
            secrets.learn_plain(word, level)


_UNMARKED = Withheld(-1, -1, "")
"""Any key that a skipped tool learned without returning it, as by setting an environment variable."""


class Guess(NamedTuple):
    secret: Withheld
    place: Place


class WithheldSecrets:
    def __init__(self, script: Script, running_tools: Collection[str]) -> None:
        self._calls = script.calls
        self._answers = [_text(_answer_of(entry)) for entry in script.calls]
        found = [*_marked_in(_text(script.stdin and script.stdin.data), -1)]
        for index, entry in enumerate(script.calls):
            if entry.name not in running_tools:
                found += _marked_in(self._answers[index], index)
        # A PIN would fit a password too, so those that fewer words fit go first.
        self._secrets = sorted(found, key=lambda secret: (strength(secret.name) != "code", -secret.call))
        self._words: dict[Withheld, str] = {}

    def any_before(self, index: int) -> bool:
        return any(secret.call < index for secret in self._secrets)

    def explain(self, index: int, recorded: Any, new: Any, *, has_skipped_tool: bool) -> list[Guess] | None:
        """What the secrets must be for the new call to be the one at `index`. None if they cannot."""
        if (places := places_in(recorded, new)) is None:
            return None
        guesses, words = [], dict(self._words)
        for place in places:
            word = unquote(place.word)
            own = [secret for secret, taken in words.items() if taken == word]
            free = (secret for secret in self._secrets if secret.call < index and secret not in words)
            unmarked = [_UNMARKED] if has_skipped_tool else []
            fitting = (each for each in chain(own or free, unmarked) if self._fits(each, place, index))
            if (secret := next(fitting, None)) is None:
                return None
            words[secret] = word
            guesses.append(Guess(secret, place))
        return guesses

    def keep(self, guesses: list[Guess]) -> None:
        for secret, place in guesses:
            self._words[secret] = word = unquote(place.word)
            if place.is_hidden:  # So that this replay's own journal hides it from here on.
                for spelling in (word, place.word):
                    secret.teach(known.secrets, spelling)

    def _fits(self, secret: Withheld, place: Place, index: int) -> bool:
        """Whether the run would have stored what it did, had this word been that secret."""
        word = unquote(place.word)
        if not _has_form_of(secret.name, word):
            return False
        trial = known.KnownSecrets()
        secret.teach(trial, place.word)
        is_default = word in _DEFAULT_PASSWORDS and is_chosen_by_people(secret.name, strength(secret.name))
        if not (is_default or trial.knows(place.word)):
            return False
        text = place.line + place.word
        if ((len(place.line), len(text)) in trial.find(text)) != place.is_hidden:
            return False
        since = self._answers[max(secret.call, 0) : index + 1]
        if any(word in answer and trial.find(answer) for answer in since):
            return False
        # What stands readable beside the secret, such as its user's name, is another value.
        source = self._calls[secret.call] if secret.call >= 0 else None
        beside = _text([_answer_of(source), getattr(source, "args", None)]) if source else ""
        return trial.holds(place.word) or not re.search(rf"(?<!\w){re.escape(word)}(?!\w)", beside)


def _has_form_of(name: str, word: str) -> bool:
    if (_SEPARATOR.search(word) and _JOINED.search(word)) or _FLAG_OR_ADDRESS.fullmatch(word):
        return False
    if not (level := strength(name)):
        return looks_like_key(word, known.SHORTEST) or looks_generated(word)
    may_be_any_word = is_chosen_by_people(name, level) or level == "personal"
    return hides(name, level, word) and (may_be_any_word or looks_random(word))


def _answer_of(entry: AnyEntry) -> list[Any]:
    """With the arguments of a call inside a tool, since a replay does not make that call."""
    if isinstance(entry, ModelEntry):
        return [entry.reply]
    return [entry.result, entry.returned, entry.message, entry.args if entry.inside else None]


def _marked_in(answer: str, call: int) -> Iterator[Withheld]:
    for found in MARKER.finditer(answer):
        if found[0] != marker("known"):
            before = MARKER.split(answer[max(found.start() - _NAME_REACH, 0) : found.start()])[-1]
            names = filter(strength, reversed(re.findall(r"[\w-]+", re.sub(r"\\+[nt]", " ", before))))
            # The name of a column or of a list may be far away.
            yield Withheld(call, found.start(), next(names, "password" if found[0] == BY_NAME else "secret"))


def _text(data: object) -> str:
    return msgspec.json.encode(data).decode()
