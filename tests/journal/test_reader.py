import json

import pytest

from agentlog.journal import lookup, notices, reader, segments, store

THREE_STEPS = "import agentlog\nfor n in range(3):\n    agentlog.tool(abs)(n)\n"


def segment_of(project):
    return segments.of(store.launches(project.store)[0])[-1].path


def test_a_torn_line_is_skipped_and_reported(project):
    project.launch(THREE_STEPS)
    lines = segment_of(project).read_bytes().splitlines(keepends=True)
    last_end = max(number for number, line in enumerate(lines) if line.startswith(b'{"r":"end"'))
    segment_of(project).write_bytes(b"".join(lines[:last_end]) + lines[last_end][:40])
    assert [step.status for step in project.steps] == ["ok", "ok", "incomplete"]
    assert project.recording.notices == {"an incomplete journal line was skipped": 1}


@pytest.mark.parametrize(
    ("damage", "results"), [(b'"result":{"x":', [0, 1, None]), (b'"result":{"\xff":1,"d":', [0, 1])]
)
def test_a_damaged_value_costs_no_other_step(project, damage, results):
    project.launch(THREE_STEPS)
    before, _, after = segment_of(project).read_bytes().rpartition(b'"result":{"d":')
    segment_of(project).write_bytes(before + damage + after)
    assert [step.result.data for step in project.steps if step.result] == results
    assert project.agentlog("context").stdout.count('"tool":"abs"') == 3


@pytest.mark.parametrize("lose", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_failed_run_whose_only_segment_is_lost_is_called_damaged(project, lose):
    project.launch(THREE_STEPS + "1 / 0", exits=1)
    lose(segment_of(project))
    assert project.recording.notices == {notices.DELETED: 1}


def test_a_run_that_ended_well_and_has_an_emptied_segment_is_called_damaged(project):
    project.launch(THREE_STEPS)
    segment_of(project).write_bytes(b"")
    assert project.recording.notices == {notices.DELETED: 1}


def test_repeated_records_count_once(project):
    project.launch(THREE_STEPS)
    segment_of(project).write_bytes(segment_of(project).read_bytes() * 2)
    assert [step.number for step in project.steps] == [1, 2, 3]


def test_a_newer_format_is_refused_by_name(project):
    project.launch(THREE_STEPS)
    segment_of(project).write_bytes(segment_of(project).read_bytes().replace(b'"format":2', b'"format":9'))
    with pytest.raises(reader.JournalError, match="journal format 9; upgrade agentlog"):
        reader.read(store.launches(project.store)[0])


def test_a_step_is_running_while_its_process_lives_and_incomplete_after(project):
    project.write(
        "app.py", "import agentlog\nagentlog.tool(lambda why: print(flush=True) or input())('waiting')"
    )
    with project.start("python", "app.py", AGENTLOG="true") as program:
        program.stdout.readline()
        assert [step.status for step in project.steps] == ["running"]
        program.kill()
    assert [(step.status, step.args["why"].data) for step in project.steps] == [("incomplete", "waiting")]


def test_a_long_session_is_read_across_its_segments(project):
    project.launch(
        "import agentlog\nstep = agentlog.tool(abs)\nfor n in range(600): step(n)", AGENTLOG_MAX_MB="1"
    )
    assert len(segments.of(store.launches(project.store)[0])) > 2
    assert [step.result.data for step in project.steps] == list(range(600))


def test_a_program_that_closes_our_descriptor_gets_none_of_our_records(project):
    project.launch(
        """
        import os, agentlog
        step = agentlog.tool(abs)
        step(1)
        os.closerange(3, 64)
        files = [open(f"mine{n}", "w") for n in range(8)]
        step(2)
        """
    )
    assert {path.read_text() for path in project.folder.glob("mine*")} == {""}
    assert [step.result.data for step in project.steps] == [1, 2]


def test_a_deleted_store_is_not_blamed_on_the_cap(project):
    project.launch(
        """
        import shutil, agentlog
        agentlog.tool(abs)(1)
        shutil.rmtree(".agentlog")
        agentlog.tool(abs)(2)
        """
    )
    assert [step.result.data for step in project.steps] == [2]
    assert notices.DELETED in project.context
    assert "AGENTLOG_MAX_MB" not in project.context


def test_one_session_of_many_is_found_and_read_with_its_own_messages_and_children(project):
    project.launch(
        """
        import agentlog
        rules = {"role": "system", "content": "Be brief. " * 30}
        for n in range(300):
            with agentlog.session("request", f'Zürich "{n}"'):
                with agentlog.llm_call("model", [rules, {"role": "user", "content": f"ask {n}"}]) as call:
                    call["response"] = "an answer"
                with agentlog.session("helper", "sub"):
                    agentlog.tool(abs)(-n)
        """,
        AGENTLOG_MAX_MB=4,
    )
    recording = lookup.load(project.store, 'Zürich "250"')
    call, tool = recording.steps
    assert [log.info.agent for log in recording.sessions.values()] == ["request", "helper"]
    assert (tool.result.data, recording.notices) == (250, {})
    body = call.request_body().decode()
    assert "Be brief." in body
    assert "ask 250" in body
    files = segments.of(store.launches(project.store)[0])
    assert b"".join(each.read() for each in files).count(b"Be brief. " * 30) < len(files) < 12

    rows = [
        json.loads(line) for line in project.agentlog("sessions", "--json", "--limit=3").stdout.splitlines()
    ]
    assert [(row["task"], row["steps"]) for row in rows] == [(None, 600), ('Zürich "299"', 2), ("sub", 1)]


def test_sessions_that_open_on_adjacent_lines_are_all_found(project):
    project.launch(
        "import agentlog\ns = agentlog.session\n"
        "with s('a','outer'), s('b','middle'), s('c','inner'):\n"
        "    agentlog.tool(abs)(1)\n"
    )
    found = reader.sessions_in(store.launches(project.store)[0]).values()
    assert [info.task for info in found if info.task] == ["outer", "middle", "inner"]
