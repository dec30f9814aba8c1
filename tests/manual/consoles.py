"""Reruns a page's `console` blocks in one shell, and puts what each `$` command printed below it."""

import re

from tests.pages import PAGES, ROOT, shell_in

BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```)", re.DOTALL | re.MULTILINE)
WITH_CONSOLES = [name for name, text in PAGES.items() if BLOCK.search(text)]
SET_UP = re.compile(r"<!-- Before the examples: (.*) -->")
"""A command that a page needs first, and does not show."""

VARYING = {
    r"(?m)^ +[~^]+\n": "",  # Each Python underlines a traceback differently.
    r'(?<="python":")[\d.a-z]+': "3.11.7",
    r"\b(passed|failed) in [\d.]+s": r"\1 in 0.90s",
    r"(?<=# recorded: ).*": "2026-03-04 09:30 UTC",
    r"(?m)[ \t]+$": "",
}
SESSION_IDS = ("7c01e9d2", "51be07aa", "c4291c11", "9cd93f60", "e77a2b48", "3f98d5ec", "08b6f1a7", "a2d4c803")


def rerun(name, project):
    """Gives the page's text, with fixed stand-ins for ids, folders and times."""
    sessions = {}

    def stand_in(found):
        return "sess_" + SESSION_IDS[sessions.setdefault(found[0], len(sessions))]

    def output_of(command):
        output = shell.run(command, exits=None).replace(str(project.folder), "/project")
        for pattern, fixed in VARYING.items():
            output = re.sub(pattern, fixed, output)
        return re.sub(r"sess_[0-9a-f]+", stand_in, output)

    def rerun_block(block):
        commands = re.findall(r"^\$ (.*)", block[0], re.MULTILINE)
        return "".join(f"$ {command}\n{output_of(command)}" for command in commands)

    variables = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "COLUMNS": "80", "EXAMPLES": str(ROOT / "examples")}
    with shell_in(project, CI=None, **variables) as shell:
        for command in SET_UP.findall(PAGES[name]):
            shell.run(command)
        return BLOCK.sub(rerun_block, PAGES[name])
