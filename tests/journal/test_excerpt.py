import json

from agentlog.journal import excerpt, reader, store
from agentlog.views.context.opening import NOT_ENDED


def test_the_context_of_a_long_run_is_from_an_excerpt_that_keeps_an_early_failure(project):
    project.launch(
        """
        import agentlog
        lookup = agentlog.tool("lookup")(lambda name: {"rate": "seven percent"})
        price = agentlog.tool("price")(lambda rate: 1 + rate)
        pad = agentlog.tool("pad")(lambda text: None)
        try:
            price(lookup("vat")["rate"])
        except TypeError:
            pass
        for n in range(300):
            pad("some words " * 5000)
        """,
        AGENTLOG_MAX_MB=100,
    )
    assert f"# notice: {reader.UNREAD}\n" in project.context
    assert project.lines()[0]["tag"] == "error"
    assert "seven percent" in project.context
    part = reader.read_excerpt(store.launches(project.store)[0])
    assert (part.unread, part.dropped) == (True, False)
    assert [step.name for step in part.steps[:2]] == ["lookup", "price"]
    assert part.steps[-1].number == 302
    assert len(part.steps) < excerpt.USUAL.newest / 55_000 + 5
    assert len(project.steps) == 302
    assert "partial" not in project.agentlog("context").stdout


def test_the_context_command_reads_only_an_excerpt_of_a_launch_past_its_bound(project):
    project.launch(
        """
        import agentlog
        try:
            agentlog.tool("price")(lambda rate: 1 + rate)("seven percent")
        except TypeError:
            pass
        agentlog.tool("pad")(lambda text: None)("some words " * 80_000)
        """
    )
    [segment] = project.store.rglob("*.1.jsonl")
    start, end = [line for line in segment.read_text().splitlines(keepends=True) if '"span":' in line][-2:]
    span = json.loads(start)["span"]
    with segment.open("a") as file:
        file.writelines((start + end).replace(span, f"{number:016x}") for number in range(130))
    context = project.agentlog("context").stdout
    assert f"# notice: {reader.NEVER_READ}\n" in context
    assert "seven percent" in context


def test_a_failure_in_a_large_running_program_reaches_the_context_file_from_a_brief_excerpt(project):
    project.launch(
        """
        import os, agentlog
        lookup = agentlog.tool("lookup")(lambda name: {"rate": "seven percent"})
        price = agentlog.tool("price")(lambda rate: 1 + rate)
        pad = agentlog.tool("pad")(lambda text: None)
        for n in range(600):
            with agentlog.session("request", str(n)):
                pad("some words " * 1000)
        try:
            with agentlog.session("request", "unlucky"):
                price(lookup("vat")["rate"])
        except TypeError:
            os._exit(0)
        """
    )
    assert f"# notice: {NOT_ENDED}; older steps were not read\n" in project.context
    assert project.lines()[0]["tag"] == "error"
    assert "seven percent" in project.context
    part = reader.read_excerpt(store.launches(project.store)[0], excerpt.BRIEF)
    assert [step.name for step in part.steps if step.tag == "tool"][-3:] == ["pad", "lookup", "price"]
    assert len(part.steps) < 30
    assert {step.status for step in part.steps} == {"ok", "error"}


def test_the_context_file_of_a_killed_run_says_that_the_run_had_not_ended(project):
    project.launch("import os, agentlog\nagentlog.tool(abs)(1)\nos.kill(os.getpid(), 9)", exits=-9)
    assert f"# notice: {NOT_ENDED}\n" in project.context
    project.launch("import agentlog\nagentlog.tool(abs)(1)")
    assert "notice" not in project.context
