"""A TimeoutError from a thread is one failure, though asyncio raises a copy of it."""

import json

import pytest

PROGRAM = """
import agentlog, asyncio

def fetch(city):
    raise TimeoutError("no answer")

async def alone():
    await asyncio.to_thread(fetch, "Oslo")

async def in_a_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(asyncio.to_thread(agentlog.tool(fetch), "Oslo"))

def mirror(city):
    raise TimeoutError("no answer")

async def after_a_fallback():
    try:
        await alone()
    except TimeoutError:
        pass
    await asyncio.to_thread(mirror, "Oslo")

async def after_another():
    try:
        await alone()
    except TimeoutError:
        pass
    raise TimeoutError("no answer")

asyncio.run({}())
"""


@pytest.mark.parametrize(
    ("main", "places"),
    [("alone", ["fetch"]), ("in_a_group", ["fetch"]), ("after_another", ["after_another", "fetch"])],
)
def test_the_failure_is_where_the_thread_raised_it(project, main, places):
    project.launch(PROGRAM.format(main), exits=1)

    lines = [json.loads(line) for line in project.agentlog("context").stdout.splitlines() if line[:1] == "{"]
    assert [line["at"].split()[1] for line in lines if line["tag"] == "error"] == places
    assert f" {places[0]}\n" in project.agentlog("failures").stdout


def test_it_is_not_taken_for_an_earlier_one_with_the_same_words(project):
    project.launch(PROGRAM.format("after_a_fallback"), exits=1)

    assert project.agentlog("failures").stdout.splitlines()[2].split()[-1] in ("after_a_fallback", "mirror")
