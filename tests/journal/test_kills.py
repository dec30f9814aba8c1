import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlog.journal import reader, segments, store
from agentlog.views.context.plan import render_context
from tests.programs import Project

KILLER = """
import itertools, json, os, random, signal, threading, time, agentlog

step = agentlog.tool("step")(lambda mark, padding: mark)
step("warm", "")
chance = random.Random(4)

def write(name, receipts, together):
    together.wait()
    for n in itertools.count():
        os.write(receipts, step(f"{name}.{n} ", "pad " * (n % 7) ** 4).encode())

def start(number):
    reading, receipts = os.pipe()
    if pid := os.fork():
        os.close(receipts)
        return pid, open(reading, "rb", buffering=0)
    together = threading.Barrier(8)
    for thread in range(8):
        threading.Thread(target=write, args=(f"{number}.{thread}", receipts, together)).start()
    threading.Event().wait()

returned = b""
for wave in range(25):
    writers = [start(wave * 8 + n) for n in range(8)]
    chance.shuffle(writers)
    first = {}
    for pid, receipts in writers:
        first[pid] = receipts.read(chance.randrange(200))
        time.sleep(chance.random() / 1000)
        os.kill(pid, signal.SIGKILL)
    for pid, receipts in writers:
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        returned += first[pid] + receipts.readall()
print(json.dumps(returned.decode().split()))
"""


def test_no_step_that_returned_is_lost_in_200_kills(project):
    returned = set(json.loads(project.launch(KILLER).stdout))
    recording = project.recording
    assert len({mark.partition(".")[0] for mark in returned}) > 190
    assert returned <= {step.result.data.strip() for step in recording.steps if step.status == "ok"}
    assert {step.status for step in recording.steps} == {"ok", "incomplete"}
    for each in segments.of(store.launches(project.store)[0]):
        assert each.read().startswith(segments.HEADER) or not each.size()


@pytest.fixture(scope="module")
def segment(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("whole"))
    project.launch(
        """
        import agentlog
        half = agentlog.tool("half")(lambda n: {"half": 10 / n, "note": "é"})
        with agentlog.llm_call("model", "a question") as call:
            call.update(response="an answer", tokens_in=3, tokens_out=2)
        agentlog.trace("all")(lambda: [half(n) for n in (3, 2, 1, 0)])()
        """,
        exits=1,
    )
    return segments.of(store.launches(project.store)[0])[-1].path


DAMAGE = st.tuples(
    st.integers(0, 997),
    st.sampled_from([0, 1, 7, 300, 10**6]),
    st.binary(max_size=8) | st.sampled_from([b"\n", b"\0" * 512, b"[" * 5000, b'"', b"9" * 30, b"-"]),
)


@settings(max_examples=150)
@given(damages=st.lists(DAMAGE, min_size=1, max_size=4))
def test_damage_costs_only_the_lines_that_it_touches(segment, damages):
    header, session, body = segment.read_bytes().split(b"\n", 2)
    lines = body.splitlines()
    for place, lost, put in damages:
        at = len(body) * place // 997
        body = body[:at] + put + body[at + lost :]
    with tempfile.TemporaryDirectory() as folder:
        launch = Path(folder, segment.parent.name)
        launch.mkdir()
        (launch / segment.name).write_bytes(b"\n".join((header, session, body)))
        recording = reader.read(launch)
    intact = [json.loads(line) for line in set(lines) & set(body.split(b"\n"))]
    assert {each["span"] for each in intact if each["r"] == "end"} <= {
        step.end.span for step in recording.steps if step.end
    }
    assert render_context(recording, 500).startswith("# agentlog")


def test_a_journal_cut_inside_its_header_is_refused_by_name(segment, tmp_path):
    launch = tmp_path / segment.parent.name
    launch.mkdir()
    for size in range(0, segment.read_bytes().index(b"\n"), 13):
        (launch / segment.name).write_bytes(segment.read_bytes()[:size])
        with pytest.raises(reader.JournalError, match="no readable journal"):
            reader.read(launch)
