"""What `import` makes of a bundle that is damaged, or that was written to do harm."""

import json
import shutil
from pathlib import Path

import pytest

from agentlog.bundles import bundle_file
from agentlog.journal import reader, store
from tests.programs import Project
from tests.repositories import folder_in
from tests.trace_import.traces import files_in

APP = """
import agentlog

@agentlog.tool
def customer(plan):
    return {"plan": plan, "shoe_size": "forty-three and a half", "api_key": "sk-ant-api03-" + "Ab1x" * 12}

with agentlog.session(task="billing"):
    with agentlog.llm_call("m", "Bill them.") as call:
        call["response"] = "Billed."
    customer("gold")["price"]
"""


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("origin"))
    project.launch(APP, exits=1)
    project.agentlog("export", "--format", "bundle", "-o", "run.bundle")
    return project


@pytest.fixture
def saved(origin):
    return (origin.folder / "run.bundle").read_bytes()


def test_a_bundle_is_readable_by_its_owner_alone(origin):
    assert (origin.folder / "run.bundle").stat().st_mode & 0o777 == 0o600


def take(project, data, exits=0):
    (project.folder / "run.bundle").write_bytes(data)
    return project.agentlog("import", "run.bundle", exits=exits)


def forged(saved, change):
    """With a checksum that fits. `change` gets the list of records."""
    bundle = bundle_file.read(saved, "")
    change(records := list(map(json.loads, bundle.lines)))
    lines = [json.dumps(record).encode() for record in records]
    return bundle_file.written(bundle_file.Bundle(bundle.heading, lines))


def outline(recording):
    return [(step.tag, step.name, step.status, step.args, step.request_body()) for step in recording.steps]


@pytest.mark.parametrize(
    "resave",
    [bytes, lambda data: data.replace(b"\n", b"\r\n"), lambda data: data.decode().encode("utf-16")],
    ids=["as it is", "crlf", "utf-16"],
)
def test_a_bundle_holds_the_whole_run_and_is_imported_once(origin, saved, project, resave):
    name = origin.recording.session.info.id

    first, second = take(project, resave(saved)), take(project, saved)

    assert first.stdout.startswith(f"Imported {name}: 2 sessions, ")
    assert "It was recorded as: python" in first.stdout
    assert second.stdout.startswith(f"{name} is in the store already.")
    assert len(store.launches(project.store)) == 1
    assert outline(project.recording) == outline(origin.recording)
    assert "KeyError" in project.context
    assert "KeyError" in project.agentlog("context", "billing").stdout
    assert str(origin.folder).encode() not in saved
    assert b"Ab1x" not in saved


def test_a_name_that_is_to_be_redacted_only_now_is_left_out(origin, saved, project):
    done = origin.agentlog("export", "--format", "bundle", AGENTLOG_REDACT="shoe_size")

    take(project, done.stdout.encode())

    assert b"forty-three" in saved
    assert "forty-three" not in done.stdout
    assert [step.name for step in project.steps] == [step.name for step in origin.steps]
    assert '"plan":"gold"' in project.agentlog("context").stdout


def test_a_run_of_format_1_travels_whole(project):
    old, new = folder_in(project, "old"), folder_in(project, "new")
    source = next(Path(__file__).parents[1].glob("journal/formats/1/**/*-sess_*"))
    shutil.copytree(source, old.store / "sessions" / source.name)

    take(new, old.agentlog("export", "--format", "bundle").stdout.encode())

    assert [row[:3] for row in outline(new.recording)] == [row[:3] for row in outline(old.recording)] != []
    assert list(new.recording.sessions) == list(old.recording.sessions)
    assert not new.recording.is_partial


def set_id(records):
    records[1]["s"] = records[1]["info"]["id"] = "../../../outside"


def add_vast_request(records):
    name = records[1]["s"]
    records.append({"r": "part", "id": 900, "data": "x" * 100_000})
    records.append({"r": "request", "s": name, "span": "1", "format": "", "lists": {"m": [[900, 1]] * 3000}})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data[: len(data) // 2], "it is cut short"),
        (lambda data: data[:30], "its first line is not"),
        (lambda data: data.replace(b"gold", b"bold"), "it has changed since it was exported"),
        (lambda data: data.replace(b"gold", b"g\xffld"), "it is not text throughout"),
        (lambda data: data.replace(b'_bundle":1', b'_bundle":2'), "upgrade agentlog"),
        (lambda data: forged(data, list.clear), "it does not begin with a run"),
        (lambda data: forged(data, set_id), "line 3 is not a valid record"),
        (lambda data: forged(data, lambda each: each[1]["info"].update(started=10**30)), "line 3 is not"),
        (
            lambda data: forged(data, lambda each: each.append({"r": "part", "id": 5, "after": 5})),
            "not a valid",
        ),
        (lambda data: forged(data, add_vast_request), "would be larger than the limit of 200 MB"),
    ],
)
def test_a_damaged_bundle_is_refused_in_one_line_and_nothing_is_written(saved, project, damage, cause):
    done = take(project, damage(saved), exits=2)

    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert [path.name for path in project.folder.iterdir()] == ["run.bundle"]


def test_a_bundle_over_the_limit_is_refused(saved, project):
    with (project.folder / "run.bundle").open("wb") as file:
        file.write(saved)
        file.truncate(201_000_000)

    assert "larger than the limit of 200 MB" in project.agentlog("import", "run.bundle", exits=2).stderr


def test_a_bundle_cannot_replace_or_pass_for_a_local_run(origin, saved, project):
    shutil.copytree(origin.store, project.store)
    (local,) = store.launches(project.store)
    before = files_in(local)

    def pose_as_local(records):
        for record in records:
            record.get("info", {}).update(started=5) if record["r"] == "session" else None
            if record.get("name") == "conditions":
                record["value"]["home"] = "guessed"

    take(project, forged(saved, pose_as_local))

    assert files_in(local) == before
    assert not project.recording.sessions.keys() & reader.read(local).sessions.keys()
    assert project.recording.facts("conditions")[0]["home"] == ""
