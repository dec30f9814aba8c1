import pytest

PROGRAM = """
import agentlog
from agentlog_exporters.transcripts.file_tracer import FileTracer

agentlog.to_file("steps [1].jsonl")
agentlog.tool(abs)(1)
for tracer in (FileTracer(), FileTracer("my notes")):
    tracer.trace_prompt("agent", "system", "user")
    tracer.log_tool_call("agent", "lookup", {})
    tracer.trace_response("agent", "reply")
"""


@pytest.mark.parametrize("folder", [".", "my notes"])
def test_git_sees_the_users_files_and_none_of_ours_in_folders_that_were_there(project, folder):
    mine = ["app.py", "my notes/.gitignore", "my notes/a.txt", "my notes/sessions/b.txt", "sessions/c.txt"]
    for name in mine:
        project.write(name, "*.pyc")
    project.run("git", "init", "-q")
    project.launch(PROGRAM, AGENTLOG_DIR=folder)
    assert len(list(project.folder.rglob("001_*.txt"))) == 6
    assert (project.folder / folder / "context.md").exists()
    assert project.run("git", "ls-files", "--others", "--exclude-standard").stdout.splitlines() == mine
    assert (project.folder / "my notes/.gitignore").read_text() == "*.pyc"


def test_a_store_in_a_folder_that_was_there_stays_hidden_when_a_checkout_is_made_around_it(project):
    project.write("data/a.txt", "mine")
    project.launch("import agentlog\nagentlog.tool(abs)(1)", AGENTLOG_DIR="data")
    project.run("git", "init", "-q")
    assert project.run("git", "ls-files", "--others", "--exclude-standard").stdout == "app.py\ndata/a.txt\n"
