"""From a value that the user says is wrong: where it was used, and where it first came from."""

from __future__ import annotations

from dataclasses import dataclass

from agentlog.analysis.actions import Actions
from agentlog.analysis.mentions import Mention, Mentions
from agentlog.analysis.typed_values import TypedValue
from agentlog.journal.reader import JournalError
from agentlog.journal.recording import Recording, Step
from agentlog.short_text import clip, compact

MAX_TYPED_CHARS = 2_000
_RESULTS_BEFORE = 2
_MOST_COMMON_CHARS = 2
_COMMON_WORDS = ("true", "false", "none", "null", "yes", "100")


@dataclass(slots=True, eq=False)
class ValueTrail:
    typed: str
    first: Mention
    supplier: Mention | None
    """The result that most likely gave it to the first use, of a tool that was not itself given it."""
    uses: list[Mention]
    """In arguments. Calls that may have changed something come first."""
    others: list[Mention]
    given: list[Step]
    """If a model wrote the value first: the results that it had just been given."""
    may_be_chance: bool
    """The value is such as a small count, which unrelated steps hold too."""

    @property
    def ranked(self) -> list[Mention]:
        """One for each step, the most telling first."""
        by_step: dict[Step, Mention] = {}
        for each in filter(None, (*self.uses[:1], self.supplier, self.first, *self.uses, *self.others)):
            by_step.setdefault(each.step, each)
        return list(by_step.values())


def trail_of_value(typed: str, recording: Recording, mentions: Mentions, actions: Actions) -> ValueTrail:
    """Raises JournalError, with the nearest matches, for a value that the run does not hold."""
    if typed != typed.encode(errors="replace").decode():
        raise JournalError("the wrong value holds bytes that are not text; check the terminal's encoding")
    if not typed.strip() or len(typed) > MAX_TYPED_CHARS:
        raise JournalError(f"give the wrong value, or a part of it, in 1 to {MAX_TYPED_CHARS:,} characters")
    value = TypedValue(typed)
    found = mentions.of(value)
    if all(each.step.session.info.id not in recording.sessions for each in found):
        raise JournalError(_not_found(value, recording, mentions))
    # Of the run's other sessions, only the first mention matters: this one may have got the value from it.
    found[1:] = (each for each in found[1:] if each.step.session.info.id in recording.sessions)
    uses = [each for each in found if each.passage.role == "args"]
    uses.sort(
        key=lambda each: (each.step.tag != "tool" or not actions.took_effect(each.step), not each.is_exact)
    )
    first = found[0]
    earlier = [step for step in actions.calls if step.result and step.started < first.step.started]
    return ValueTrail(
        value.typed,
        first,
        _supplier(found, uses),
        uses,
        sorted(found, key=lambda each: not each.is_exact),
        earlier[-_RESULTS_BEFORE:][::-1] if first.passage.is_written else [],
        len(value.text) <= _MOST_COMMON_CHARS or value.text in _COMMON_WORDS,
    )


def _supplier(found: list[Mention], uses: list[Mention]) -> Mention | None:
    users = {each.step for each in uses if each.is_exact}
    results = [each for each in found if each.passage.role in ("result", "output") and each.step not in users]
    before = [each for each in results if not uses or each.passage.at <= uses[0].passage.at]
    return min(before, key=lambda each: not each.is_exact, default=None)


def _not_found(value: TypedValue, recording: Recording, mentions: Mentions) -> str:
    text = f"{compact(clip(value.typed, 100))} is not in {recording.session.info.id}"
    if recording.session.info.shapes_only:
        return f"{text}, which was recorded as shapes only"
    if recording.is_partial:
        text += ", of which only a part is in the record"
    near = ", ".join(compact(clip(each, 60)) for each in mentions.nearest(value))
    return f"{text}; the nearest values are {near}" if near else f"{text}, and nothing like it is"
