"""What the dashboard's server spends on the requests that its page makes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from agentlog.dashboard import read_routes as routes
from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.store_search import ReadAhead
from agentlog.journal import store
from benchmarks.processes import run_python
from benchmarks.scale.full_store import copy_run

RUNS_PER_STEP = 0.15
HEADING = ("Of", "To", "First time, ms", "Again, ms")


def dashboard_rows(folder: Path, steps: int) -> Iterator[list[object]]:
    for name, count in (("long", steps), ("one", 10)):
        run_python(folder / name, "-m", "benchmarks.scale.programs", "steps", str(count), exit_code=1)
    runs = int(steps * RUNS_PER_STEP)
    copy_run(store.launches(folder / "one/.agentlog")[0], folder / "many/.agentlog", runs)
    long, many = RunCache(folder / "long/.agentlog"), RunCache(folder / "many/.agentlog")
    run = long.find("latest")[1].id

    def timeline(offset: int = 0, q: str = "") -> object:
        return routes.get_timeline(long, run, routes.TimelineQuery(limit=200, offset=offset, q=q))

    def run_list(q: str) -> object:
        return routes.list_runs(many, routes.RunsQuery(roots=True, limit=40, q=q))

    def search(q: str) -> object:
        return routes.search_spans(many, routes.SearchQuery(q=q))

    of_a_run: dict[str, Callable[[], object]] = {
        "open it": lambda: (routes.get_run(long, run), timeline()),
        "say why it failed": lambda: routes.get_why(long, run, routes.AboutQuery()),
        "show a step": lambda: routes.get_span(long, run, str(steps // 2)),
        "scroll": lambda: timeline(offset=steps // 2),
        "filter by a field": lambda: timeline(q="status=failed"),
        "filter by a word": lambda: timeline(q="kettle"),
    }
    of_a_store: dict[str, Callable[[], object]] = {
        "list the newest": lambda: run_list(""),
        "read ahead, once, when the server starts": ReadAhead(many).run,
        "filter them all": lambda: run_list("status=ok"),
        "search every step": lambda: search("nowhere"),
        "search by a field": lambda: search("tool=refund"),
    }
    for subject, requests in ((f"{steps:,} steps", of_a_run), (f"{runs:,} runs", of_a_store)):
        for purpose, request in requests.items():
            yield [subject, purpose, _milliseconds(request), _milliseconds(request)]


def _milliseconds(request: Callable[[], object]) -> str:
    began = time.process_time()
    request()
    return f"{1000 * (time.process_time() - began):,.0f}"
