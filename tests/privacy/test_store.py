import stat

import pytest

PROGRAM = """
    import os
    import agentlog

    if os.fork() == 0:
        agentlog.tool(len)("child")
        os._exit(0)
    os.wait()
    1 / 0
"""


def open_to_others(folder):
    paths = [folder, *folder.rglob("*")]
    assert len(paths) > 5
    return [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


@pytest.mark.parametrize("command", ["agentlog run -- python app.py", "agentlog demo"])
def test_every_folder_and_file_is_private_whatever_the_umask(project, command):
    project.write("app.py", PROGRAM)
    project.run("sh", "-c", f"umask 0; {command}", AGENTLOG_DIR="logs/deep/store")
    assert (project.folder / "logs/deep/store/context.md").exists()
    assert open_to_others(project.folder / "logs") == []


def test_a_folder_of_the_users_own_keeps_its_files_its_mode_and_its_place_in_git(project):
    project.folder.chmod(0o755)
    notes = project.write("context.md", "# My notes\n")
    project.run("git", "init")
    done = project.launch(PROGRAM, exits=1, AGENTLOG_DIR=".")
    assert notes.read_text() == "# My notes\n"
    assert "context.md is not agentlog's" in done.stderr
    untracked = project.run("git", "ls-files", "--others", "--exclude-standard").stdout.split()
    assert [name for name in untracked if not name.startswith(".agentlog")] == ["app.py", "context.md"]
    assert stat.S_IMODE(project.folder.stat().st_mode) == 0o755
    assert open_to_others(project.folder / "sessions") == []
