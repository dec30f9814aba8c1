import pytest

from agentlog.journal import reader, store

THREE_STEPS = "import agentlog\nfor n in range(3):\n    agentlog.tool(abs)(n)\n"


def segment_of(project):
    (segments,) = store.segments(store.launches(project.store)[0]).values()
    return segments[0]


def test_a_torn_line_is_skipped_and_reported(project):
    project.launch(THREE_STEPS)
    lines = segment_of(project).read_bytes().splitlines(keepends=True)
    last_end = max(number for number, line in enumerate(lines) if line.startswith(b'{"r":"end"'))
    segment_of(project).write_bytes(b"".join(lines[:last_end]) + lines[last_end][:40])
    assert [step.status for step in project.steps] == ["ok", "ok", "incomplete"]
    assert project.recording.notices == {"a torn journal line was skipped": 1}


def test_repeated_records_count_once(project):
    project.launch(THREE_STEPS)
    segment_of(project).write_bytes(segment_of(project).read_bytes() * 2)
    assert [step.number for step in project.steps] == [1, 2, 3]


def test_a_newer_format_is_refused_by_name(project):
    project.launch(THREE_STEPS)
    segment_of(project).write_bytes(segment_of(project).read_bytes().replace(b'"format":1', b'"format":9'))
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
    (segments,) = store.segments(store.launches(project.store)[0]).values()
    assert len(segments) > 1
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
