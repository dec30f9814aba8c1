"""A step that fails in another task or thread has the frames that waited for it, as its traceback does."""

import pytest

from agentlog.analysis.errors import failure_identity

PROGRAM = """
import agentlog, asyncio, json, logging
from concurrent.futures import ThreadPoolExecutor

@agentlog.tool
def cities():
    return ["Oslo", "Bern", "Atlantis"]

@agentlog.tool
def weather(city, seen):
    seen.append(city)
    return {{"Oslo": 3, "Bern": 9}}[city]

@agentlog.tool
async def forecast(city, seen):
    seen.append(city)
    return {{"Oslo": 3, "Bern": 9}}[city]

async def gathered(names, seen):
    await asyncio.gather(*(forecast(name, seen) for name in names))

async def waited(names, seen):
    await asyncio.create_task(forecast(names[2], seen))

async def threaded(names, seen):
    await asyncio.to_thread(weather, names[2], seen)

async def pooled(names, seen):
    with ThreadPoolExecutor(1) as pool:
        list(pool.map(weather, names, [seen] * 3))

async def logged(names, seen):
    try:
        await asyncio.create_task(forecast(names[2], seen))
    except KeyError:
        logging.exception("no forecast")
        raise SystemExit(1)

async def main(seen):
    try:
        await {}(cities(), seen)
    finally:
        seen.clear()

asyncio.run(main([]))
"""


@pytest.mark.parametrize("way", ["gathered", "waited", "threaded", "pooled", "logged"])
def test_the_context_has_the_callers_that_waited_and_the_origins_of_their_values(project, way):
    project.launch(PROGRAM.format(way), exits=1)

    (error,) = project.lines("error")
    assert [caller["at"].split()[1] for caller in error["callers"]] == [way, "main", "<module>"]
    assert error["callers"][0]["locals"]["names"]["v"] == ["Oslo", "Bern", "Atlantis"]
    assert error["locals"]["seen"]["v"][-1] == "Atlantis", "as it was before the clean-up"
    assert project.steps[0].number in [origin["step"] for origin in error["origin"]]


HANDED_OVER = """
import agentlog, asyncio, threading
from concurrent.futures import Future

@agentlog.tool
def charge(cents):
    raise TimeoutError("no answer")

def worker(future, cents=-500):
    try:
        charge(cents)
    except TimeoutError as error:
        future.set_exception(error)

async def by_hand():
    threading.Thread(target=worker, args=[future := Future()]).start()
    future.result()

@agentlog.trace
async def by_asyncio():
    await asyncio.to_thread(charge, 500)

async def main():
    await asyncio.create_task({}())

asyncio.run(main())
"""


@pytest.mark.parametrize(("way", "first"), [("by_hand", ["worker"]), ("by_asyncio", [])])
def test_each_frame_of_both_threads_is_there_once(project, way, first):
    project.launch(HANDED_OVER.format(way), exits=1)

    functions = [frame.function for frame in project.steps[-1].failure.error.frames if frame.own]
    assert functions == ["charge", *first, way, "main", "<module>"]


LIBRARY_ERROR = """
import agentlog, asyncio, json

async def main():
    parsing = asyncio.to_thread(agentlog.tool(json.loads), "not json")
    await asyncio.gather(parsing, return_exceptions={})

asyncio.run(main())
"""


def test_a_librarys_error_is_shown_at_the_line_that_waited_and_is_the_same_if_it_is_caught(project):
    project.launch(LIBRARY_ERROR.format(True))
    caught = project.steps[0].failure.error
    project.launch(LIBRARY_ERROR.format(False), exits=1)

    assert project.lines("error")[0]["code"].startswith("await asyncio.gather(")
    assert failure_identity(project.steps[0].failure.error) == failure_identity(caught)
