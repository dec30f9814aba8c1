"""Records a made test again, live from where the program now leaves its recording."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import filterfalse

from agentlog.capture.tools.fingerprints import has_changed
from agentlog.replay import one_task, replay_report
from agentlog.replay.made_tests import making, recording_file, running
from agentlog.replay.made_tests.pytest_file import MadeTest
from agentlog.replay.made_tests.running import PASSED
from agentlog.replay.scope import scope_of
from agentlog.replay.script import Script


def updated(
    test: MadeTest, once: MadeTest, timeout: float | None, say: Callable[[Iterable[str]], None]
) -> Script | None:
    """The new recording, or None unless the test passes both live and on it. `once` is how it runs live."""
    old = recording_file.read(test.recording, test.project)
    plan = running.plan_for(once, old, continues=True)
    say(replay_report.start_lines(plan))
    live = running.run(once, plan, timeout=timeout, is_quiet=True)
    session = live.outcome.recording
    say(live.lines())
    if live.status != PASSED:
        say([f"the test still fails; see agentlog context {session.session.info.id}"])
        return None
    scope = scope_of(session)
    new, steps = scope.script()
    if task := old.task and one_task.found_in(scope.run, old.task):
        one_task.narrow(new, steps, scope.run, task)
    # What is left was handled, in a run that the user takes to be right.
    new.crash, new.fixed, new.timeout = None, old.crash or old.fixed, old.timeout
    new.was_updated = True
    changed = (
        name
        for name, codes in new.fingerprints.items()
        if any(has_changed(old.fingerprints.get(name), code) for code in codes)
    )
    new.fixed_tools = sorted({*old.fixed_tools, *filterfalse(live.outcome.was_held_back, changed)})
    if old.conditions is not None and new.conditions is not None:
        new.conditions.variables = sorted({*old.conditions.variables, *new.conditions.variables})
    if unseen := [name for name in once.live_tools if name not in (*test.live_tools, *new.fixed_tools)]:
        names = replay_report.some(unseen)
        say([f"the test answers {names} from the record; to guard a fix there, add it to LIVE_TOOLS"])
    new = recording_file.portable(new, str(test.project.resolve()))
    check = making.try_out(test, new, timeout)
    if check.status != PASSED:
        say([*check.lines(), f"the program passed live, as {session.session.info.id}, but not when replayed"])
        return None
    return new
