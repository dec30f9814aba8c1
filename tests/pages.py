"""A page of the docs, whose own commands are typed into a real shell, and whose samples are compared."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.backends.servers import eventually

ROOT = Path(__file__).parent.parent
_FILES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PATHS = {path.name: path for path in _FILES}
assert len(PATHS) == len(_FILES), "two pages have one name"
PAGES = {name: path.read_text() for name, path in PATHS.items()}
GENERATED_MARK = "<!-- Generated from the code by scripts/update-docs. Do not edit. -->"

NOT_RUN = {
    ("README.md", "python3 -m venv"): "it installs from the network; .ci/run runs this line in a fresh clone",
    ("README.md", "scripts/test"): "it is the command that runs this test",
    ("architecture.md", "─►"): "a diagram",
    ("journal.md", "sessions/"): "a diagram",
}


def blocks(name):
    """Each fenced block's language and text. Those of a generated page are not run."""
    if PAGES[name].startswith(GENERATED_MARK):
        return []
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```", PAGES[name], re.DOTALL | re.MULTILINE)


def examples(name):
    """Each command by itself, and other blocks whole. test_examples.py runs Python, and manual/ consoles."""
    for language, text in blocks(name):
        if language == "sh":
            yield from (re.sub(r"\s+# .*", "", line) for line in text.splitlines())
        elif language == "markdown":
            yield from re.findall(r"`((?:agentlog|pytest) .*?)`", text)
        elif language not in ("python", "console"):
            yield text


def _without_ids(text):
    return re.sub(r"(?<=sess_)[0-9a-f]+|(?<=main@)[0-9a-f]+|(?<=# recorded: ).*", "", text)


def _outline(text):
    """The tag and keys of each JSON line, and the first word of any other."""
    lines = text.splitlines()
    objects = [json.loads(line) for line in lines if line.startswith("{")]
    words = {re.search(r"[A-Za-z]+", line)[0] for line in lines if line and not line.startswith("{")}
    return words | {(each["tag"], key) for each in objects for key in each}


@dataclass
class Page:
    unused: list[str]
    shell: subprocess.Popen
    screen: Path
    replacing: dict[str, str] = field(default_factory=dict)
    """The page's addresses and placeholders, and what stands for them here."""

    def take(self, words):
        """The first unused example that holds `words`."""
        example = next((each for each in self.unused if words in each), None)
        assert example, f"no unused example holds {words!r}"
        self.unused.remove(example)
        for written, ours in self.replacing.items():
            example = example.replace(written, ours)
        assert not re.search(r":(4317|4318|6006|7878|16686)\b", example), "this would reach a default port"
        return example

    def run(self, command, *, exits=0, prints=""):
        """Gives both streams, as a terminal shows them. With `exits=None`, any exit code will do."""
        self.screen.unlink(missing_ok=True)  # A job in the background keeps the old one.
        print(
            f"{{ {command}\n}} </dev/null >'{self.screen}' 2>&1; echo $?", file=self.shell.stdin, flush=True
        )
        code, output = int(self.shell.stdout.readline()), self.screen.read_text()
        assert exits in (code, None), output
        assert re.search(prints, output), output
        assert "agentlog: fault" not in output
        return output

    def type(self, words, **expected):
        return self.run(self.take(words), **expected)

    @contextmanager
    def serving(self, words, *, prints):
        """For a command that stays until it is stopped. Gives the match of `prints`."""
        self.run(f"{self.take(words)} &")
        with self.screen.open() as screen:
            yield eventually(lambda: re.search(prints, os.pread(screen.fileno(), 100_000, 0).decode()))
        self.run("kill $!; wait $! || true")

    def shows(self, words, output):
        assert _without_ids(self.take(words)) in _without_ids(output), output

    def resembles(self, words, output):
        assert _outline(self.take(words)) <= _outline(output), output


@contextmanager
def shell_in(project, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen("bash", cwd=project.folder, env=project.environment(**variables), **pipes) as shell:
        try:
            yield Page([], shell, project.folder / "screen")
        finally:
            os.killpg(shell.pid, signal.SIGKILL)


@contextmanager
def following(name, project, **variables):
    """Fails at its end if the page has an example that was neither used nor listed in NOT_RUN."""
    with shell_in(project, **variables) as page:
        page.unused = list(examples(name))
        yield page
    for listed, words in NOT_RUN:
        if listed == name:
            page.take(words)
    assert page.unused == [], f"use these in the walk through {name}, or list them in NOT_RUN"
