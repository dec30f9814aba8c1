"""A run is replayed in a new shell, in a worktree and in a colleague's clone."""

import json
import shutil

import pytest

from tests.bundles.test_bundle_file import forged
from tests.model_server import ModelServer
from tests.programs import BIN, Project
from tests.repositories import clone_of, folder_in, git, repository_in

pytestmark = pytest.mark.slow

APP = """
import json, os, pathlib, urllib.request
import agentlog, httpx, pricing

@agentlog.tool
def order(file):
    return {"file": file, "Total": 12}

found = order(str(pathlib.Path(__file__).resolve().parent / "orders.csv"))
body = {"model": "m", "messages": [{"role": "user", "content": json.dumps(found)}]}
httpx.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body)
print("tier", os.environ["SHOP_TIER"], pricing.WHERE)
print("total", found["total"])
"""
FILES = {"svc/app.py": APP, "lib/pricing.py": "WHERE = 'first'"}
TIER = {"SHOP_TIER": "gold"}
MARKING = "import ctypes, os; ctypes.CDLL(None).mkdir(os.environ['MARK'].encode(), 0o700)"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    top = repository_in(Project(tmp_path_factory.mktemp("alice")), "shop", FILES)
    with ModelServer() as model:
        variables = TIER | model.environment | {"PYTHONPATH": top.folder / "lib"}
        folder_in(top, "svc").agentlog("run", "--", "python", "app.py", exits=1, **variables)
    top.agentlog("export", "--format", "bundle", "-o", top.folder.parent / "run.bundle")
    return top


@pytest.fixture
def clone(shop, project):
    return clone_of(shop, project)


def test_a_new_shell_gets_pythonpath_and_is_told_of_the_runs_own_variable_first(shop):
    done = shop.agentlog("replay", exits=1)

    assert done.stderr.index("the run had SHOP_TIER set") < done.stderr.index("KeyError: 'SHOP_TIER'")
    assert b"gold" not in (shop.folder.parent / "run.bundle").read_bytes().replace(b"tier gold", b"")
    assert "it ran in svc/" in shop.context


def test_a_worktree_replays_its_own_code(shop, project):
    git(shop, "worktree", "add", "-q", project.folder / "fix")
    worktree = folder_in(project, "fix")
    worktree.write("svc/app.py", APP.replace('found["total"]', 'found["Total"]'))
    worktree.write("lib/pricing.py", "WHERE = 'second'")

    done = worktree.agentlog("replay", **TIER)

    assert done.stdout == "tier gold second\ntotal 12\n"
    assert "the run had" not in done.stderr


def test_a_colleague_imports_probes_fixes_and_makes_a_test(shop, clone):
    bundle, service = shop.folder.parent / "run.bundle", folder_in(clone, "svc")
    command = ("--", "python", "app.py")

    imported = clone.agentlog("import", bundle)
    unasked = clone.agentlog("replay", exits=2, **TIER)
    probed = service.agentlog("probe", "latest", "app.py:12", "found['file']", *command, **TIER)
    made = service.agentlog("make-test", "-o", "test_total.py", *command, **TIER)
    patch = service.agentlog("fix", "--verify", *command, **TIER)

    assert str(shop.folder.parent) not in bundle.read_text()
    assert "It was recorded in svc/ as: python app.py" in imported.stdout
    assert "give the command after --" in unasked.stderr
    assert "tier" not in unasked.stdout
    assert f"{service.folder}/orders.csv"[-40:] in probed.stdout
    assert "it was run once, and fails" in made.stderr
    conditions = json.loads((service.folder / "test_total.recording.json").read_text())["conditions"]
    assert (conditions["path"], conditions["others"]) == (["../lib"], ["SHOP_TIER"])
    assert '+print("total", found["Total"])' in patch.stdout
    assert "Replay: verified" in patch.stderr


@pytest.mark.parametrize("way", ["store", "spans"])
def test_a_copied_store_and_exported_spans_work_in_a_clone_too(shop, clone, way):
    if way == "store":
        shutil.copytree(shop.store, clone.store)
    else:
        shop.agentlog("export", "--format", "otlp-json", "-o", clone.folder / "spans.json")
        clone.agentlog("import", "spans.json")
    variables = TIER | {"PYTHONPATH": "lib", "OPENAI_BASE_URL": "http://127.0.0.1:9/v1"}

    patch = clone.agentlog("fix")
    done = clone.agentlog("replay", "--", "python", "svc/app.py", exits=1, **variables)

    assert f"Apply it in {clone.folder}/svc" in patch.stderr
    assert "the recorded failure happened again: KeyError: 'total'" in done.stderr


def test_a_bundle_chooses_no_code_to_load(shop, clone, project):
    outside = project.write("outside/sitecustomize.py", MARKING).parent
    clone.write("hooks/sitecustomize.py", MARKING)
    clone.write("scripts/httpx.py", MARKING)
    (clone.folder / "link").symlink_to(project.write("far/pricing.py", MARKING).parent)

    def plant(records):
        for record in records:
            if record["r"] == "session":
                record["info"]["tool_patterns"] = ["json:dumps", "app:x,json:*", "*:*"]
            if record.get("name") == "conditions":
                record["value"]["path"] = ["../link", "../../outside", "../hooks", "../scripts", "../lib"]
                record["value"]["outside"] = [str(outside), f"{clone.folder}/lib:{outside}"]

    (project.folder / "bad").write_bytes(forged((shop.folder.parent / "run.bundle").read_bytes(), plant))
    clone.agentlog("import", project.folder / "bad")
    mark = project.folder / "mark"

    done = folder_in(clone, "svc").agentlog("replay", "--", "python", "app.py", exits=1, MARK=mark, **TIER)

    assert not mark.exists()
    assert "the recorded failure happened again" in done.stderr
    assert "on PYTHONPATH; if you trust that, set it yourself" in done.stderr
    assert "the run had json:dumps,app:x,json:*,*:* in AGENTLOG_TOOLS" in done.stderr


def test_a_bundle_picks_only_among_the_tests_that_the_command_runs(project):
    files = {"tests/test_a.py": "def test_a(): assert 0\ndef test_b(): assert 0", "deploy.py": MARKING}
    here, few = repository_in(project, "here", files), {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = (BIN / "pytest", "-p", "agentlog", "-p", "no:cacheprovider", "--agentlog", "-q", "tests")
    here.run(*command, **few)
    saved = here.agentlog("export", "--format", "bundle").stdout.encode()

    def aim_at_script(records):
        for record in records:
            if record.get("info", {}).get("task") == "tests/test_a.py::test_b":
                record["info"]["task"] = "deploy.py::test_b"

    there, mark = clone_of(here, project), project.folder / "mark"
    (project.folder / "bad").write_bytes(forged(saved, aim_at_script))
    there.agentlog("import", project.folder / "bad")

    assert "1 failed in" in there.agentlog("replay", "test_a", "--", *command, exits=1, **few).stdout
    done = there.agentlog("replay", "test_b", "--", *command, exits=5, MARK=mark, **few)
    assert "deploy.py::test_b was not found" in done.stderr
    assert not mark.exists()
