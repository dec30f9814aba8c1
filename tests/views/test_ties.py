"""Calls can each be the same as before, and still be tied to each other in another way."""

import pytest

from agentlog.journal import lookup
from agentlog.views.comparison.diff_text import validation_lines
from agentlog.views.comparison.validation import validate
from tests.programs import Project

PROGRAM = """
    import asyncio, uuid, agentlog

    @agentlog.tool
    def charge(amount, idempotency_key):
        return "ok"

    @agentlog.tool
    def copy(source, target):
        return "ok"

    @agentlog.tool
    async def back_up(table):
        await asyncio.sleep(0.02)

    @agentlog.tool
    async def wipe(table):
        await asyncio.sleep(0.02)

    @agentlog.tool
    async def get_rows(table):
        await asyncio.sleep(0.02)
        return [1, 2]

    @agentlog.tool
    async def get_columns(table):
        await asyncio.sleep(0.02)
        return ["n"]

    def new():
        return str(uuid.uuid4())

    def key(is_new):
        first = new()
        charge(5, first), charge(5, new() if is_new else first)

    def target(is_new):
        source = new()
        copy(source, source if is_new else new())

    def shuffled(is_new):
        keys = [new(), new()]
        for one in keys * 2 if is_new else sorted(keys * 2):
            charge(5, one)

    def both(first, second):
        async def run(is_new):
            await asyncio.gather(first(), second()) if is_new else (await first(), await second())
        return lambda is_new: asyncio.run(run(is_new))

    def pool(is_new):
        async def work(jobs):
            key = new()
            for amount in jobs:
                charge(amount, key)
        async def run():
            await asyncio.gather(*map(work, ([1], [2, 3]) if is_new else ([1, 2], [3])))
        asyncio.run(run())

    raced = both(lambda: back_up("users"), lambda: wipe("users"))
    apart = both(lambda: back_up("users"), lambda: wipe("drafts"))
    lookups = both(lambda: get_rows("users"), lambda: get_columns("users"))
    for name in "key target shuffled raced apart lookups pool".split():
        for side in "ab":
            with agentlog.session(f"{name}.{side}"):
                globals()[name](side == "b")
"""


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ties"))
    project.launch(PROGRAM)
    return lambda name: validate(*(lookup.load(project.store, f"{name}.{side}") for side in "ab"))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("key", "charge (step 2) has a new UUID"),
        ("target", "copy (step 1) has a new UUID"),
        ("raced", "wipe (step 2) no longer waits for back_up"),
    ],
)
def test_another_tie_is_not_safe(validated, name, words):
    found = validated(name)
    assert found["decision"] != "SAFE"
    assert words in " ".join(one["text"] for one in found["findings"])


@pytest.mark.parametrize("name", ["shuffled", "apart", "lookups", "pool"])
def test_calls_that_do_not_depend_on_each_other_may_run_in_any_order(validated, name):
    assert validated(name)["findings"] == []


@pytest.mark.parametrize(("name", "is_told"), [("shuffled", True), ("apart", False)])
def test_safe_says_that_ids_differ(validated, name, is_told):
    assert ("4 steps has other ids or times" in "\n".join(validation_lines(validated(name)))) == is_told
