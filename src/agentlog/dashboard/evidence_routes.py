"""The routes that read a run's cost, its groups of failures and its recorded calls."""

from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.routes import Routes
from agentlog.journal.recording import Recording
from agentlog.views import calls, cost, failure_groups
from agentlog.views.listing import Row

routes = Routes()


@routes.add("GET", "/runs/{id}/cost")
def get_cost(cache: RunCache, id: str) -> Row:
    """The sum of the known prices as `cost_usd`, the `calls_without_cost`, and the tokens of `cache_read`."""
    run = cache.run(id)
    return run.view(_cost) | {"version": str(run.version)}


@routes.add("GET", "/runs/{id}/failures")
def get_failures(cache: RunCache, id: str) -> Row:
    """The failed tasks in `groups` by cause, as in `agentlog failures --json`, and those `alone`."""
    found = cache.run(id).view(failure_groups.failures_in)
    headline = failure_groups.headline(
        found["failed"], found["total"], found["unjudged"], len(found["flaky"])
    )
    groups = [group | {"text": failure_groups.cause_text(group)} for group in found["groups"]]
    return found | {"headline": headline, "groups": groups}


@routes.add("GET", "/runs/{id}/calls")
def get_calls(cache: RunCache, id: str) -> Row:
    """The recorded function `calls`, each after its `parent`, with its lines and their variables."""
    return cache.run(id).view(calls.call_tree)


def _cost(recording: Recording) -> Row:
    made = (step for step in recording.steps if step.tag == "llm" and step.status != "running")
    billed = [step for step in made if not cost.was_refused(step)]
    costs = list(map(cost.cost_of, billed))
    known = [each.usd for each in costs if each.usd is not None]
    usages = [step.answer.usage for step in billed if step.answer and step.answer.usage]
    return {
        "cost_usd": round(sum(known), 12) if known else None,
        "calls_without_cost": sum(each.usd is None or bool(each.unpriced) for each in costs),
        "cache_read": sum(usage.cache_read or 0 for usage in usages),
    }
