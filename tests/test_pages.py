"""One walk through each page of the docs, as a new user would take it."""

import asyncio
import json
import re
import shutil
import threading
from importlib import resources

import msgspec
import numpy
import pytest

from agentlog.journal import records, store
from agentlog.values.descriptors import describe
from agentlog.wire import streams
from tests.backends.servers import eventually, fetch, free_ports
from tests.model_server import Fail
from tests.pages import PAGES, ROOT, following
from tests.supervisor.pause_client import held_in

WITH_BACKENDS = {"importing.md", "production.md"}
"""backends/test_pages.py walks through these."""

GOOD, BAD = '{"score": 0.8}', '{"score": 1.5}'
CRASH = r"ValueError: score 1\.5 is outside \[0, 1\]"
LINK = r"(http://127\.0\.0\.1:\d+)/#token=\w+"
COMMIT = "git init -qb main && git -c user.name=- -c user.email=- commit -qm start --allow-empty"
TRACED = "AGENTLOG=true python app.py"

# It imports no SDK, so it starts in a third of the time.
DEMO = (resources.files("agentlog.demo") / "app.py").read_text()
SHOP = """
    def price(item):
        return {"apple": 2.5, "pear": -7.75}[item]
"""
SHOP_TESTS = """
    import pytest

    from shop import price


    @pytest.mark.parametrize("item", ["apple", "pear"])
    def test_price(item):
        assert price(item) > 0
"""
REFUNDS = """
    import contextlib, os, urllib.request
    import agentlog

    def refund():
        url = os.environ["AGENTLOG_DEMO_URL"].replace("/v1", "/refunds")
        with contextlib.suppress(OSError):
            urllib.request.urlopen(url, b"{}")

    agentlog.tool(abs)(-1)
    refund()
"""
SERVICE = """
    import flask

    app = flask.Flask(__name__)

    @app.post("/triage")
    def triage():
        raise LookupError(flask.request.cookies.get("session"))

    if __name__ == "__main__":
        app.test_client().post("/triage").close()
"""
SUPPORT = """
    import contextlib, sys
    import agentlog

    agentlog.log("chose a route", stage="decision", confidence=0.4)
    with contextlib.suppress(KeyError), agentlog.tool_call("lookup", {"id": "C-1002"}):
        raise KeyError("C-1002")
    with agentlog.llm_call("house-model", "Refund C-1002.") as call:
        call["response"] = sys.argv[1]
"""
CUSTOMERS = """
    import json
    import agentlog

    @agentlog.tool
    def lookup(customer_id):
        return None if customer_id.endswith(" ") else {"name": "Ada"}

    def greet(customer):
        return "Dear " + customer["name"]

    for number in range(40):
        with agentlog.llm_call("small-model", f"Whose ticket is #{number}?") as call:
            reply = json.dumps({"id": f"C-{1000 + number}" + " " * (number == 39)})
            call.update(response=reply, tokens_in=4, tokens_out=4)
        greet(lookup(json.loads(reply)["id"]))
"""
CHAT = """
    from agentlog.demo.demo_client import Client

    with Client() as model:
        for turn in range(3):
            print(model.ask("What now?"))
"""


def edit(project, name, old, new):
    project.write(name, (project.folder / name).read_text().replace(old, new))


def readme(page, project, model):
    shutil.copy(ROOT / "examples/grader/app.py", project.folder)
    page.run(COMMIT)
    page.type("export AGENTLOG_TOOLS")
    page.type("opentelemetry-instrument", exits=1, prints=CRASH)
    page.shows("# agentlog debug context", page.run("agentlog context --max-tokens 350"))
    page.type("agentlog run", exits=1, prints="read .agentlog/context.md")
    page.run("unset AGENTLOG_TOOLS; mkdir clone && cd clone && agentlog demo")
    page.type("agentlog why", prints=r"Cause: step \d \(demo-model\)")
    page.type("agentlog steps", prints="2 +tool +validate_score")
    page.type("agentlog show", prints="Water boils")
    page.type("agentlog replay", exits=1, prints="the recorded failure happened again")
    page.type("agentlog fix", prints="Replay: verified")


def ci(page, project, model):
    project.write("shop.py", SHOP)
    project.write("test_shop.py", SHOP_TESTS)
    page.run(f"git init -q && git add shop.py test_shop.py && {COMMIT} && git clone -q . .colleague")
    test, export = re.findall("run: (.*)", page.take("upload-artifact"))
    page.run(test, exits=1)
    page.run(f"{export} && mv failure.bundle .colleague && cd .colleague")
    page.type("agentlog import", prints="recorded as: python.* pytest --agentlog")
    page.type("agentlog context", prints="assert -7.75 > 0")
    page.type("agentlog replay", exits=1, prints="the recorded failure happened again")
    page.type("agentlog probe", prints='"pear"')
    page.type("agentlog make-test", prints="it was run once, and fails")


def coding_agents(page, project, model):
    from mcp import StdioServerParameters
    from mcp.client.client import Client

    page.run(COMMIT)
    page.type("agentlog init", prints="wrote .mcp.json")
    page.run("agentlog run -- python app.py", exits=1)
    written = json.loads((project.folder / ".mcp.json").read_text())
    assert json.loads(page.take("mcpServers")) == written
    below = project.write("docs/index.md", "").parent
    server = StdioServerParameters(**written["mcpServers"]["agentlog"], cwd=below, env=project.environment())

    async def converse():
        async with Client(server) as client:
            assert (await client.call_tool("get_debug_context", {})).content[0].text == project.context

    asyncio.run(converse())


def comparing(page, project, model):
    project.write("app.py", SUPPORT)
    page.run(f"{COMMIT} && {TRACED} 'No.' && {TRACED} 'Refund issued.'")
    page.type("agentlog diff", prints=r"(?s)(?=.*improved).*First divergence")
    page.type("search stage=decision", prints="chose a route")
    page.type("search tool=lookup", prints="lookup +error")
    page.type("stats --by tool", prints=r"lookup +2 +2 +100")
    page.type("stats stage=decision", prints=r"p50 0\.4")


def context(page, project, model):
    project.write("app.py", CUSTOMERS)
    page.run(f"{COMMIT} && {TRACED}", exits=1)
    page.resembles("# agentlog debug context", project.context)
    page.resembles('"gave"', page.run("agentlog context --max-tokens 500"))


def dashboard(page, project, model):
    with page.serving("agentlog demo", prints=LINK):
        held_in(store.launches(project.store)[0])
    with page.serving("agentlog serve", prints=LINK) as link:
        assert b"/runs/" in fetch(f"{link[1]}/openapi.json")
    page.type("export AGENTLOG_TOKEN")
    page.type("agentlog serve")
    page.type("curl", prints='"validate_score"')


def descriptors(page, project, model):
    values = [{"city": "Paris", "n": 3}, [0.5] * 39 + [None], numpy.random.RandomState(0).rand(768)]
    assert list(map(json.loads, page.take('{"t":"dict"').splitlines())) == list(map(describe, values))


def fork(page, project, model):
    page.run(TRACED, exits=1)
    page.type("agentlog show")
    edit(project, "request.json", "Score this", "Never exceed 1. Score this")
    model.script(GOOD)
    page.shows("fork of", page.type("--notes"))
    assert b"Never exceed 1." in model.requests[-1].body
    model.script(GOOD, Fail(), *[BAD, GOOD] * 7)
    page.shows("95% interval", page.type("--samples"))


def journal(page, project, model):
    for line in page.take('{"r":"part"').splitlines():
        assert msgspec.json.encode(msgspec.json.decode(line, type=records.AnyRecord)).decode() == line
    packed = msgspec.json.decode(page.take('{"framing"'), type=streams.Packed)
    assert streams.unpacked(packed) == ['data: {"delta":"Hel"}\n\n', 'data: {"delta":"lo"}\n\n']


def evals(page, project, model):
    shutil.copy(ROOT / "examples/shipping/app.py", project.folder)
    page.run(TRACED, prints="35 of 40 passed")
    page.type("agentlog make-test", prints="wrote tests/test_parcel_17.py")


def effects(page, project, model):
    project.write("app.py", REFUNDS)
    page.run(TRACED)
    page.replacing["shop.example:443"] = model.url.removeprefix("http://")
    page.replacing["app.py:18"] = "app.py:7"
    page.shows("the replay stopped", page.run("agentlog replay", exits=3))


def made_tests(page, project, model):
    project.write("svc.py", SERVICE)
    page.run("agentlog run -- python svc.py")
    page.type("agentlog replay", exits=1, prints="LookupError: test")


def pausing(page, project, model):
    is_paused = threading.Event()
    model.script(lambda request: is_paused.wait(60) and "First.", "A refund.", "Second.", "Third.")
    project.write("app.py", CHAT)
    page.run(f"{TRACED} >said &")
    eventually(lambda: model.requests)
    launch = store.launches(project.store)[0]
    page.type("agentlog pause", prints="will pause")
    is_paused.set()
    held_in(launch)
    page.type("agentlog steps", prints="2 +llm +demo-model +running")
    page.type("agentlog show")
    edit(project, "request.json", "What now?", "What is owed?")
    page.type("agentlog fork", prints="fork: passes")
    page.type("agentlog step")
    eventually(lambda: [call.step for call in held_in(launch)] == [3])
    page.type("agentlog resume")
    page.run("wait $! && cat said", prints="^First.\nSecond.\nThird.\n$")


def pytest_plugin(page, project, model):
    project.write("shop.py", SHOP)
    project.write("tests/test_shop.py", SHOP_TESTS)
    project.write("conftest.py", "")
    page.type("pytest --agentlog", exits=1, prints="- agentlog context -")
    page.shows("# agentlog debug context", page.type("AGENTLOG_TOOLS", exits=1))
    page.type("agentlog context", prints="assert -7.75 > 0")
    page.type("agentlog steps", prints="1 +tool +price")


def replay(page, project, model):
    page.type("agentlog run", exits=1, prints=CRASH)
    page.type("agentlog replay", exits=1, prints=CRASH)
    page.type("agentlog make-test", prints="wrote tests/test_score.py")
    edit(project, "app.py", "Score this", "Mark this")
    page.shows("diverged", page.run("agentlog replay", exits=3))
    assert len(model.requests) == 1


WALKS = {
    "README.md": readme,
    "ci.md": ci,
    "coding-agents.md": coding_agents,
    "comparing.md": comparing,
    "context.md": context,
    "dashboard.md": dashboard,
    "descriptors.md": descriptors,
    "effects.md": effects,
    "evals.md": evals,
    "fork.md": fork,
    "journal.md": journal,
    "made-tests.md": made_tests,
    "pausing.md": pausing,
    "pytest.md": pytest_plugin,
    "replay.md": replay,
}


@pytest.mark.parametrize("name", sorted({*PAGES, *WALKS} - WITH_BACKENDS))
def test_every_example_does_what_its_page_says(project, model, name):
    project.write("app.py", DEMO)
    model.default = BAD
    variables = {
        **model.environment,
        "AGENTLOG_DEMO_URL": f"{model.url}/v1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "-p agentlog -p xdist",
    }
    (port,) = free_ports(1)
    with following(name, project, **variables) as page:
        page.replacing = {"agentlog serve": f"agentlog serve --port {port}", ":7878": f":{port}"}
        if name in WALKS:
            WALKS[name](page, project, model)
