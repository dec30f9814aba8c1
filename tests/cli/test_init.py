import json
import re

import pytest

from agentlog import cli
from agentlog.agent_setup.mcp_settings import with_server
from tests.programs import Project

SKILL = ".claude/skills/agentlog/SKILL.md"
SERVER = {"command": "agentlog", "args": ["mcp"]}


@pytest.fixture
def repository(project):
    (project.folder / ".git").mkdir()
    return project


def test_init_from_any_folder_sets_up_the_top_and_twice_changes_nothing(repository):
    below = Project(repository.write("svc/app.py", "").parent)

    first = below.agentlog("init").stdout
    skill = (repository.folder / SKILL).read_text()
    repository.write(SKILL, skill + "Our own note.\n")
    second = below.agentlog("init").stdout

    assert first == f"wrote ../.mcp.json\nwrote ../{SKILL}\n"
    assert second == first.replace("wrote", "kept")
    assert json.loads((repository.folder / ".mcp.json").read_text()) == {"mcpServers": {"agentlog": SERVER}}
    assert (repository.folder / SKILL).read_text() == skill + "Our own note.\n"
    assert skill.index("agentlog context") < skill.index("agentlog probe") < skill.index("agentlog replay")
    assert set(re.findall(r"`agentlog ([a-z-]+)", skill)) <= set(cli.COMMANDS)


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"mcpServers":{}}',
        '{\r\n\t"mcpServers": {\r\n\t\t"dö": {"args": ["}"], "n": 1.50}\r\n\t}\r\n}\r\n',
        '{"other": {"mcpServers": {"agentlog": 1}}, "x": "mcpServers"}',
        '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}} }',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_server_is_only_inserted(text, encoding):
    after = with_server(text.encode(encoding), "mcpServers", "agentlog", SERVER)

    expected = json.loads(text)
    expected.setdefault("mcpServers", {})["agentlog"] = SERVER
    assert json.loads(after) == expected
    rest = iter(after)
    assert all(character in rest for character in text)
    assert with_server(after.encode(), "mcpServers", "agentlog", SERVER) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n// ours\n"mcpServers": {}}', "is not plain JSON (line 2"),
        ("[]", "does not hold a JSON object"),
        ('{"mcpServers": []}', "is not an object"),
        (" " * 1_000_001 + "{}", "is larger than 1 MB"),
    ],
    ids=["comment", "list", "section", "large"],
)
def test_settings_that_cannot_be_read_are_left_alone(repository, text, cause):
    (file := repository.folder / ".mcp.json").write_text(text)

    done = repository.agentlog("init", exits=2)

    assert cause in done.stderr
    assert file.read_text() == text
    assert done.stdout == f"wrote {SKILL}\n"


def test_other_agents_files_are_set_up_where_the_repository_uses_them(repository, tmp_path_factory):
    repository.write("AGENTS.md", "Ours.")
    editor = repository.write(".vscode/mcp.json", '{"servers": {"db": {}}}')
    editor.chmod(0o600)
    outside = tmp_path_factory.mktemp("outside")
    (repository.folder / ".cursor").symlink_to(outside)

    done = repository.agentlog("init", "--allow-run", exits=2)

    assert json.loads(editor.read_text())["servers"]["agentlog"]["args"] == ["mcp", "--allow-run"]
    assert editor.stat().st_mode & 0o777 == 0o600
    assert (repository.folder / ".agents/skills/agentlog/SKILL.md").exists()
    assert "leads out of the repository" in done.stderr
    assert not list(outside.iterdir())
