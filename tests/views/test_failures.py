import pytest

from agentlog.analysis.errors import failure_identity
from tests.views.recordings import Script, error, lines_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (error(line=7), error(line=8)),
        (error(message="score 1.5 is over 1"), error(message="score -12 is over 1")),
        (error("KeyError", "'ada'"), error("KeyError", "'bob'")),
        (error(message="no job 3f2a-9c at 0x7f00"), error(message="no job b77e-01 at 0x7fe8")),
        (error(message="bad ids [1, 2]"), error(message="bad ids [7, 8, 9]")),
        (
            error(message="no ada", code='raise E(f"no {x}")'),
            error(message="no bob", code='raise E(f"no {x}")'),
        ),
    ],
)
def test_the_same_failure_has_one_identity(one, other):
    assert failure_identity(one) == failure_identity(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (error("KeyError"), error("IndexError")),
        (error(message="timed out"), error(message="refused")),
        (error(code="a[0]"), error(code="b[0]")),
        (error("AttributeError", "no attribute 'id'"), error("AttributeError", "no attribute 'name'")),
        (error(cause=error("OSError")), error(cause=error("KeyError"))),
    ],
)
def test_different_failures_have_different_identities(one, other):
    assert failure_identity(one) != failure_identity(other)


def test_a_storm_is_folded_and_the_different_failure_in_it_is_shown():
    script = Script()
    for n in range(2000):
        script.fail(error("KeyError", "'rare'") if n == 700 else error(message=f"row {n}"), how="thread")
    lines = lines_of(script.context(300), "error")
    assert [(line["err"], line.get("count")) for line in lines] == [("KeyError", None), ("ValueError", 1999)]


def test_the_failure_that_ended_the_run_leads_though_others_came_later():
    script = Script()
    script.fail(error("Fatal"))
    script.fail(error("WhileClosing"), how="thread")
    assert [line["err"] for line in lines_of(script.context(), "error")] == ["Fatal", "WhileClosing"]


def test_a_finalizer_that_failed_in_passing_comes_after_what_the_program_logged():
    script = Script()
    script.fail(error("Logged"), how="logged")
    script.fail(error("InFinalizer"), how="unraisable")
    assert [line["err"] for line in lines_of(script.context(), "error")] == ["Logged", "InFinalizer"]


WRAPPED = {
    "by the program": """
        try:
            pool.submit(work, {"total": 3}).result()
        except KeyError as error:
            raise RuntimeError("the batch failed") from error
    """,
    "by a task group": """
        async def main():
            async def one():
                await asyncio.wrap_future(pool.submit(work, {"total": 3}))
            async with asyncio.TaskGroup() as group:
                group.create_task(one())
        asyncio.run(main())
    """,
}


@pytest.mark.parametrize("waits", WRAPPED.values(), ids=WRAPPED)
def test_a_workers_frame_is_found_however_its_error_was_wrapped(project, waits):
    start = """
import asyncio
from concurrent.futures import ProcessPoolExecutor
def work(row):
    return row["totl"]
if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:"""
    project.write("app.py", start + waits)
    project.agentlog("run", "--", "python", "app.py", exits=1)
    assert '+    return row["total"]' in project.agentlog("fix").stdout


@pytest.mark.parametrize(
    "message",
    [
        "no such hive\nDuring task with name 'weigh' and id '16b5a310-940b-c041-cc92-4f16637bce6b'",
        "<failed_attempts>\n<exception>too heavy</exception>\n</failed_attempts>\n\n"
        "<last_exception>\n    no such hive\n</last_exception>",
        'no such hive\nTraceback:\nTraceback (most recent call last):\n  File "teams.py"\nno such hive\n',
    ],
)
def test_what_a_framework_adds_to_a_message_is_left_out(message):
    script = Script()
    script.fail(error(message=message))

    assert lines_of(script.context(), "error")[0]["err_msg"] == "no such hive"


def test_a_runtime_error_with_no_words_stands_for_its_cause():
    script = Script()
    script.fail(error("RuntimeError", "", cause=error("StopIteration", "", line=15)))

    [line] = lines_of(script.context(), "error")
    assert (line["err"], line["at"], line["wrapped_in"]) == (
        "StopIteration",
        "app.py:15 main",
        "RuntimeError",
    )
