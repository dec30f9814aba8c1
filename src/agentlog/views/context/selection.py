"""Sorts a recording's steps by what they can tell about its failure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from agentlog.analysis import exchanges
from agentlog.analysis.failures import Incident, errors_in, incidents, leading_frame
from agentlog.analysis.step_tree import lineage, without_neighbours
from agentlog.journal.recording import Recording, Step

if TYPE_CHECKING:
    from agentlog.analysis.checks.result_checks import Oddity
    from agentlog.analysis.origins.finder import Origin, Origins
    from agentlog.analysis.rarity import Ranking

MAX_FOLLOWED = 12
MAX_ALIKE = 3
MAX_HOPS = 4
MAX_IN_A_CYCLE = 4
MAX_TRACED_FAILURES = 3
MAX_TRACED_TESTS = 10


@dataclass(slots=True)
class Selection:
    """Each list has the most telling first. A step may be in several."""

    steps: list[Step]
    """All that may be shown, which leaves out other requests'."""
    failures: list[Incident]
    was_stopped: bool
    """The run ended from outside or with no exception, so that what was in flight comes first."""
    causes: list[Step] = field(default_factory=list)
    """Where the values on the first failure's line came from and went through, and the step that raised."""
    background: list[Step] = field(default_factory=list)
    """The same for its other values and for other failures, and the steps that it happened inside."""
    in_flight: list[Step] = field(default_factory=list)
    odd: dict[Step, Oddity] = field(default_factory=dict)
    origins: dict[Incident | Step, list[Origin]] = field(default_factory=dict)
    witnesses: dict[Step, list[Step]] = field(default_factory=dict)
    """For a wrong request, the steps that show what it should have held."""
    ranking: Ranking = field(init=False)
    finder: Origins = field(init=False)

    @property
    def leading_failures(self) -> list[Incident]:
        """A failure that a retry mended is routine, and does not lead. One among the causes is second.

        One that the first failure already shows as its cause is last.
        """
        standing = [incident for incident in self.failures if not incident.was_mended]
        causes = set(self.causes)
        chained = {(each.type, each.message) for one in standing[:1] for each in errors_in(one.failure.error)}

        def adds_little(incident: Incident) -> tuple[bool, bool]:
            error = incident.failure.error
            return (error.type, error.message) in chained, causes.isdisjoint(incident.crossed)

        return standing[:1] + sorted(standing[1:], key=adds_little)

    def striking(self, most: int) -> list[Step]:
        """Of the distinct oddities, the first few that are not routine, each with its witnesses."""
        rare = [step for step in self.distinct_oddities() if not self.odd[step].is_routine]
        joint = [step for step in rare if self.odd[step].is_joint]
        rare = rare[:most] + [step for step in joint[:MAX_IN_A_CYCLE] if joint[0] in rare[:most]]
        rare = list(dict.fromkeys(rare))
        return [one for step in rare for one in (step, *self.witnesses.get(step, ())[:1])]

    def part_of(self, step: Step) -> Any:
        """The piece of what the step produced in which a traced value stands, or else its odd item."""
        links = (origin for origins in self.origins.values() for origin in origins if origin.step is step)
        odd = self.odd[step].part if step in self.odd else None
        return next((origin.around for origin in links if origin.around is not None), odd)

    def distinct_oddities(self) -> list[Step]:
        """One step for each way in which a tool or a model was odd, and all that are odd together."""
        first: dict[object, Step] = {}
        for step, odd in self.odd.items():
            first.setdefault(step if odd.is_joint else (step.name, odd.kind, odd.path), step)
        return list(first.values())


def select(recording: Recording) -> Selection:
    failures = incidents(recording)
    log, closed = recording.session, recording.session.closed
    was_stopped = bool(closed.signal or closed.timeout) if closed else not log.alive
    was_stopped = was_stopped and not (failures and failures[0].ended(recording))
    steps = (
        without_neighbours(recording, failures[0].innermost)
        if failures and not was_stopped
        else recording.steps
    )
    chosen = Selection(steps, failures, was_stopped)
    if not steps:
        return chosen
    # Every program renders a context as it starts, with no steps yet, and should not pay for these.
    from agentlog.analysis.checks.result_checks import oddities
    from agentlog.analysis.groups import Jobs
    from agentlog.analysis.origins.finder import Origins
    from agentlog.analysis.rarity import rank

    jobs = Jobs(steps)
    chosen.odd = {oddity.step: oddity for oddity in oddities(steps, jobs)}
    chosen.finder = Origins(steps, chosen.odd.values(), jobs)
    chosen.in_flight = _innermost_first([step for step in steps if step.end is None])

    finder = chosen.finder
    most = MAX_TRACED_TESTS if failures and failures[0].tests else MAX_TRACED_FAILURES
    for position, incident in enumerate(chosen.leading_failures[:most]):
        if position and incident.tests:
            chosen.finder = Origins(own := without_neighbours(recording, incident.innermost), oddities(own))
        elif position and steps is not recording.steps:
            break  # It may be another request's, whose steps are not among these.
        trail = chosen.finder.of_failure(incident)
        chosen.origins[incident] = trail.origins
        central = [origin.step for origin in trail.origins if origin.is_central]
        others = [origin.step for origin in trail.origins if not origin.is_central]
        # A value that was computed on the line has no origin, and then those it was computed from are next.
        near = _most_telling_first(central, others, chosen) or ([] if trail.callees else others[:2])
        raised_in = [step for step in incident.crossed[::-1] if step.tag in ("tool", "llm")][:1]
        passed = [step for step in trail.passed if step.tag != "span"]
        refused = [step for step in raised_in if step.tag == "llm"]
        suspects = [] if central or trail.callees else trail.suspects
        direct = _followed(chosen, [*refused, *near, *trail.callees, *suspects], passed)
        (chosen.background if position else chosen.causes).extend(direct + _followed(chosen, [], raised_in))
        chosen.background += [*_followed(chosen, others), *trail.passed, *lineage(incident.innermost)]
        chosen.finder = finder
    _flag_rounds_among_causes(chosen)
    _thin_out(chosen)
    _add_wrong_requests(chosen, jobs.model_calls)
    striking = chosen.striking(3)
    for step in [*chosen.in_flight[:2], *striking]:
        chosen.background += _followed(chosen, [step])
    frames = [frame for one in chosen.leading_failures[:1] if (frame := leading_frame(one.failure.error))]
    clues = [value for frame in frames for value in (frame.values | frame.locals).values()]
    chosen.ranking = rank(jobs, [*chosen.causes[:MAX_FOLLOWED], *striking], clues)
    return chosen


def _flag_rounds_among_causes(chosen: Selection) -> None:
    """A loop is flagged at its first round. Where a later one is shown anyway, one line does for both."""

    def content(step: Step) -> object:
        return step.name, step.args, step.result, step.answer and (step.answer.out, exchanges.new_input(step))

    if any(odd.kind == "loop" for odd in chosen.odd.values()):
        plain = [(content(step), step) for step in chosen.causes[:MAX_FOLLOWED] if step not in chosen.odd]
        moved = {}
        for step, odd in chosen.odd.items():
            said = content(step) if odd.kind == "loop" else None
            later = next((other for alike, other in plain if alike == said), step)
            moved[later] = replace(odd, step=later)
        chosen.odd = moved
        rounds = [step for step, odd in moved.items() if odd.kind == "loop"][:MAX_IN_A_CYCLE]
        if not set(rounds).isdisjoint(chosen.causes):
            chosen.causes += rounds


def _thin_out(chosen: Selection) -> None:
    """Further ordinary calls of one tool or model would crowd out the other causes, so they wait."""
    seen: Counter[str] = Counter()
    kept: list[Step] = []
    for step in dict.fromkeys(chosen.causes):
        seen[step.name] += 1
        is_plain = step not in chosen.odd and step.status == "ok"
        (chosen.background if is_plain and seen[step.name] > MAX_ALIKE else kept).append(step)
    chosen.causes = kept


def _add_wrong_requests(chosen: Selection, model_calls: list[Step]) -> None:
    """A request that was put together wrongly comes first, as what follows from it is only odd in turn."""
    if not any(step.request for step in model_calls):
        return
    from agentlog.analysis.checks.request_checks import newest_request_faults
    from agentlog.analysis.checks.result_checks import Oddity

    odd = chosen.odd
    texts: dict[Step, list[str]] = {}
    for finding in newest_request_faults(chosen.steps, chosen.causes):
        texts.setdefault(finding.step, []).append(finding.text)
        chosen.witnesses.setdefault(finding.step, []).extend(reversed(finding.others))
    wrong = {
        step: Oddity(step, "request", "; ".join([*said[:2], *([odd[step].text] if step in odd else [])]))
        for step, said in texts.items()
    }
    chosen.odd = wrong | {step: oddity for step, oddity in odd.items() if step not in wrong}
    leading = [one for step in chosen.causes if step in wrong for one in (step, *chosen.witnesses[step])]
    chosen.causes = list(dict.fromkeys([*leading, *chosen.causes]))


def _followed(chosen: Selection, sources: list[Step], handlers: Iterable[Step] = ()) -> list[Step]:
    """The steps, then where their own inputs came from, and so on."""
    hops = dict.fromkeys([*sources, *handlers], 0)
    queue = list(hops)
    for position, step in enumerate(queue):
        if position >= MAX_FOLLOWED or hops[step] >= MAX_HOPS:
            break
        # A step that only handled the value has the same origin for it as the failure has.
        origins = chosen.finder.of_step(step).origins if hops[step] or step in sources else []
        chosen.origins[step] = origins or chosen.origins.get(step, [])
        for earlier in filter(None, [*(origin.step for origin in origins), chosen.finder.asker(step)]):
            if earlier not in hops:
                hops[earlier] = hops[step] + 1
                queue.append(earlier)
    return queue


def _most_telling_first(central: list[Step], others: list[Step], chosen: Selection) -> list[Step]:
    """Of a list's sources, the odd one, or the one whose item a library was working on."""
    return sorted(central, key=lambda step: (step not in chosen.odd, step not in others))


def _innermost_first(unfinished: list[Step]) -> list[Step]:
    parents = {step.parent for step in unfinished}
    return sorted(unfinished, key=lambda step: (step in parents, -step.started))
