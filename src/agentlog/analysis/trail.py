"""The steps that a symptom leads back to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING

from agentlog.analysis.agent_runs import calls_behind, calls_within, is_a_limit, last_turn
from agentlog.analysis.failures import Incident
from agentlog.analysis.findings import Finding
from agentlog.analysis.groups import Jobs
from agentlog.analysis.interruptions import cut_off_by, outlasted_the_wait
from agentlog.analysis.recovery import next_call_that_worked
from agentlog.analysis.step_tree import lineage
from agentlog.journal.recording import Step

if TYPE_CHECKING:
    from agentlog.analysis.origins.finder import Origins
    from agentlog.analysis.origins.links import Links, Origin

MAX_FOLLOWED = 12
MAX_HOPS = 4
MAX_ALIKE = 3


@dataclass(slots=True)
class Trail:
    """Each list has the nearest first."""

    origins: list[Origin] = field(default_factory=list)
    """Of the symptom's own values."""
    raised_in: Step | None = None
    """The tool or model call that the failure came out of."""
    sources: list[Step] = field(default_factory=list)
    """Where the values on the failing line came from, or may have."""
    is_a_guess: bool = False
    """Nothing ties the sources to the failing line: they gave other locals, or a value that may be chance."""
    handlers: list[Step] = field(default_factory=list)
    """The steps that were only given one of those values."""
    unlike: list[Step] = field(default_factory=list)
    """Earlier calls of those tools that were odd or failed, and may have left the run as it was."""
    causes: list[Step] = field(default_factory=list)
    """All of the above, where their own inputs came from, and so on."""
    background: list[Step] = field(default_factory=list)
    """The same for the other values, and the steps that the failure happened inside."""
    run: list[Step] = field(default_factory=list)
    """The calls of the agent's run that a framework raised in, the oldest first."""
    outlasted: Finding | None = None
    """The call that the program stopped waiting for."""
    broke: Finding | None = None
    """The step that left the history as a provider refused it."""
    cut_off: list[Step] = field(default_factory=list)
    """The steps that were running in other processes, if the failure says that one died."""
    refused: Origin | None = None
    """Of the part of its request that a provider refused."""
    links: dict[Step, list[Origin]] = field(default_factory=dict)
    """The origins of those steps' inputs."""

    only_read: set[Step] = field(default_factory=set)
    """Those that are on it only because a model on it had read them, or what they led to."""

    @property
    def has_a_tied_source(self) -> bool:
        return bool(self.sources) and not self.is_a_guess

    @property
    def makers(self) -> list[Step]:
        """The sources, without the call that failed or a traced function that returns what another gave."""
        around = {self.raised_in, *(outer for step in self.sources for outer in lineage(step.parent))}
        return [step for step in self.sources if step not in around and step.tag != "error"]

    def follow(self, finder: Origins, sources: list[Step], handlers: Iterable[Step] = ()) -> list[Step]:
        """The steps, then where their own inputs came from, and so on."""
        hops = dict.fromkeys([*sources, *handlers], 0)
        queue = list(hops)
        for position, step in enumerate(queue):
            if position >= MAX_FOLLOWED or hops[step] >= MAX_HOPS:
                break
            # A step that only handled the value has the same origin for it as the failure has.
            origins = finder.of_step(step).origins if hops[step] or step in sources else []
            self.links[step] = origins or self.links.get(step, [])
            for earlier in filter(None, [*(origin.step for origin in origins), finder.asker(step)]):
                if earlier not in hops:
                    hops[earlier] = hops[step] + 1
                    if step.tag == "llm" or step in self.only_read:
                        self.only_read.add(earlier)
                    queue.append(earlier)
        return queue


def trail_from(
    links: Links, finder: Origins, odd: Mapping[Step, Finding], failed: list[Step], incident: Incident | None
) -> Trail:
    """`failed` has the steps whose failure no retry put right."""
    links = replace(links, origins=[_from_last_turn(one, links.origins, finder) for one in links.origins])
    trail = Trail(links.origins, handlers=[step for step in links.passed if step.tag != "span"])
    crossed = incident.all_steps if incident else []
    trail.raised_in = next((step for step in reversed(crossed) if step.tag in ("tool", "llm")), None)
    trail.run = calls_behind(incident, finder.steps) if incident else []
    trail.cut_off = cut_off_by(incident, finder.steps) if incident else []
    trail.outlasted = outlasted_the_wait(incident, finder.steps) if incident else None
    central = [origin.step for origin in links.origins if origin.is_central]
    others = [origin.step for origin in links.origins if not origin.is_central]
    # Of a list's sources, the odd one comes first, or the one whose item a library was working on.
    central.sort(key=lambda step: (step not in odd, step not in others))
    # A value that was computed on the line has no origin, and then those it was computed from are next.
    gave = [one.step for one in links.origins if not one.is_central and one.by != "changed"]
    unlinked = (
        [] if central or links.callees else [*(gave if trail.raised_in else others)[:2], *links.suspects]
    )
    trail.is_a_guess = bool(unlinked)
    trail.sources = list(dict.fromkeys([*central, *links.callees, *unlinked]))

    raised_in = [trail.raised_in] if trail.raised_in else []
    refused = [step for step in raised_in if step.tag == "llm"]
    if refused:
        from agentlog.analysis.checks.pairing import who_broke_the_history
        from agentlog.analysis.origins.refused_parts import maker_of_refused_part

        trail.broke = who_broke_the_history(refused[0], finder.steps)
        trail.refused = maker_of_refused_part(refused[0], finder)
    turn = last_turn([step for step in trail.run if step is not trail.raised_in])
    if incident and trail.run and is_a_limit(incident.root_error):
        turn += {step.name: step for step in trail.run[-MAX_HOPS:]}.values()
    nearest = [*refused, *(one.step for one in (trail.broke, trail.refused) if one), *turn, *trail.sources]
    unfinished = [trail.outlasted.step] if trail.outlasted else trail.cut_off
    causes = trail.follow(finder, [*unfinished, *nearest], trail.handlers)
    causes += trail.follow(finder, [], raised_in)
    if trail.refused and trail.refused.by == "equal":
        trail.links[refused[0]] = [trail.refused, *trail.links[refused[0]]]
    if incident and not trail.cut_off:
        trail.unlike = _unlike_namesakes(causes, odd, failed, incident, finder.jobs)
    seen: Counter[str] = Counter()
    for step in dict.fromkeys([*causes[:1], *trail.unlike, *causes]):
        # Further ordinary calls of one tool or model would crowd out the other causes.
        seen[step.name] += 1
        is_plain = step not in odd and step.status == "ok"
        (trail.background if is_plain and seen[step.name] > MAX_ALIKE else trail.causes).append(step)
    trail.background += [*trail.follow(finder, others), *links.passed]
    trail.background += lineage(incident.innermost) if incident else ()
    return trail


def _from_last_turn(origin: Origin, origins: list[Origin], finder: Origins) -> Origin:
    """What an agent's run gave back is from its last turn, whichever model the source names."""
    by_value = (one.step for one in origins if one.is_central and one.step.tag == "span")
    runs = [span for span in by_value if "kind" in span.fields and span in lineage(origin.step)]
    if runs and (origin.step.tag == "span" or origin.by == "computed"):
        turn = last_turn(calls_within(runs[0], finder.steps))
        return (
            replace(origin, step=turn[0], by="computed", path="", around=None) if len(turn) == 1 else origin
        )
    return origin


def _unlike_namesakes(
    known: list[Step], odd: Mapping[Step, Finding], failed: list[Step], incident: Incident, jobs: Jobs
) -> list[Step]:
    names = {step.name for step in known if step.tag == "tool"}
    unusual = (step for step, one in odd.items() if not (one.is_routine or one.is_hint or one.is_loop))
    # A server's step is the same call as its client's, around it.
    found = (one for one in (*failed, *unusual) if one.name in names and not _is_among(one, known))
    # One that ran beside the failed call cannot have left it anything.
    began = incident.innermost.started if incident.innermost.tag == "tool" else incident.failure.at
    earlier = islice((step for step in found if step.started < began), MAX_FOLLOWED)
    standing = (step for step in earlier if not (step.failure and next_call_that_worked(step, jobs)))
    return list(islice(standing, 1))


def _is_among(call: Step, known: list[Step]) -> bool:
    return call in known or any(call.parent is one and call.name == one.name for one in known)
