"""Which files a repository needs, and how they are written."""

from __future__ import annotations

import json
import os
import shutil
import sys
from pathlib import Path

from agentlog.agent_setup.mcp_settings import UnusableSettings, with_server

MAX_SETTINGS_BYTES = 1_000_000

# Each file, with the paths that show that the repository uses the agent which reads it. "." is always there.
MCP_FILES = {
    ".mcp.json": ("mcpServers", (".",)),
    ".cursor/mcp.json": ("mcpServers", (".cursor",)),
    ".vscode/mcp.json": ("servers", (".vscode/mcp.json",)),
}
SKILL_FILES = {
    ".claude/skills/agentlog/SKILL.md": (".",),
    ".agents/skills/agentlog/SKILL.md": (".agents", ".codex", "AGENTS.md"),
}


class SetupRefused(Exception):
    """One file cannot be set up; the message is for the user."""


def wanted_in(project: Path) -> list[str]:
    signs = {name: paths for name, (_, paths) in MCP_FILES.items()} | SKILL_FILES
    return [name for name, paths in signs.items() if any((project / each).exists() for each in paths)]


def set_up(project: Path, name: str, *, allow_run: bool) -> str:
    """Says what was done: "wrote", "updated" or "kept"."""
    path = Path(os.path.realpath(project / name))
    if not path.is_relative_to(project.resolve()):
        raise SetupRefused(f"{name} is a link that leads out of the repository, so it is left as it is")
    if path.exists() and not path.is_file():
        raise SetupRefused(f"{name} is not a file")
    size = path.stat().st_size if path.exists() else 0
    if name in SKILL_FILES:
        text = None if size else Path(__file__).with_name("SKILL.md").read_text("utf-8")
    elif size > MAX_SETTINGS_BYTES:
        raise SetupRefused(f"{name} is larger than {MAX_SETTINGS_BYTES // 10**6} MB, so it is left as it is")
    else:
        text = _settings(name, path.read_bytes() if size else b"", _server(project, allow_run))
    if text is None:
        return "kept"
    _replace(path, text)
    return "updated" if size else "wrote"


def _settings(name: str, saved: bytes, server: dict[str, object]) -> str | None:
    section = MCP_FILES[name][0]
    try:
        return with_server(saved, section, "agentlog", server)
    except UnusableSettings as problem:
        by_hand = f'add this to its "{section}": "agentlog": {json.dumps(server)}'
        raise SetupRefused(f"{name} {problem}, so it is left as it is; {by_hand}") from None


def _server(project: Path, allow_run: bool) -> dict[str, object]:
    """It names no path of this machine, so that it holds in every clone."""
    program = Path(sys.prefix).resolve() / "bin" / "agentlog"
    is_inside = program.is_relative_to(project.resolve()) and program.exists()
    return {
        "command": f"./{program.relative_to(project.resolve())}" if is_inside else "agentlog",
        "args": ["mcp", "--allow-run"] if allow_run else ["mcp"],
    }


def _replace(path: Path, text: str) -> None:
    """A full disk must not cost the user the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        draft.write_bytes(text.encode(errors="surrogatepass"))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
