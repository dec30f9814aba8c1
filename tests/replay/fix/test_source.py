import subprocess

import pytest

from agentlog.replay.fix.fixer import fix_session
from agentlog.replay.fix.source import Declined, Project

BUG = 'def f(row):\n    return "é" + row["nmae"]\n\n\nf({"name": "x"})\n'
SAVED = {
    "case_crlf.py": BUG.replace("\n", "\r\n").encode(),
    "case_bom.py": BUG.encode("utf-8-sig"),
    "case_latin.py": f"# coding: latin-1\n{BUG}".encode("latin-1"),
    "case_tabs.py": f"\f\n# \u2028\n{BUG}".replace("    ", "\t").encode(),
    "case unended é.py": b'row = {"name": 1}\nrow["nmae"]',
}
EDITED = {
    "case_moved.py": f"import os\n\n\n{BUG}",
    "case_changed.py": BUG.replace("row[", "row.copy()["),
    "case_renamed.py": BUG.replace("f(", "g("),
    "case_broken.py": BUG + "(",
}
SECRET = "sk-ant-api03-" + "x7Qp2Lm9" * 6


@pytest.fixture(scope="module")
def crashed(crash_all):
    secret = {"case_secret.py": f'API_KEY = "{SECRET}"\n{BUG}'.encode()}
    return crash_all(SAVED | dict.fromkeys(EDITED, BUG.encode()) | secret)


@pytest.mark.parametrize("command", [["git", "apply"], ["patch", "-p1"]])
@pytest.mark.parametrize("name", SAVED)
def test_a_patch_changes_only_the_slip_however_the_file_was_saved(crashed, tmp_path, name, command):
    (tmp_path / name).write_bytes(SAVED[name])
    patch = fix_session(*crashed[1][name]).code.encode(errors="surrogateescape")
    subprocess.run(command, input=patch, cwd=tmp_path, check=True)
    assert (tmp_path / name).read_bytes() == SAVED[name].replace(b"nmae", b"name")
    assert (crashed[0].folder / name).read_bytes() == SAVED[name]


@pytest.mark.parametrize("name", EDITED)
def test_a_statement_is_found_where_it_moved_and_declined_once_changed(crashed, name):
    project, sessions = crashed
    project.write(name, EDITED[name])
    fix = fix_session(*sessions[name])
    assert ("@@ -2,7 +2,7 @@" in fix.code) if name == "case_moved.py" else (fix.code == ""), fix


def test_the_context_shrinks_to_leave_out_a_secret(crashed):
    code = fix_session(*crashed[1]["case_secret.py"]).code
    assert '"name"]' in code
    assert SECRET not in code


@pytest.mark.parametrize(
    "name", ["../outside.py", "link.py", "env/lib/x.py", "notes.txt", "gone.py", "a\0.py"]
)
def test_only_the_programs_own_files_are_read(project, name):
    for each in ("outside.py", "app/env/lib/x.py", "app/env/pyvenv.cfg", "app/notes.txt"):
        project.write(each, "x = 1")
    (project.folder / "app/link.py").symlink_to(project.folder / "outside.py")
    with pytest.raises(Declined):
        Project(project.folder / "app").source(name)
