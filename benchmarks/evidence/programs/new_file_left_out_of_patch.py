"""The patch is made from tracked files only, so the module that the agent created never reaches the tests."""

import subprocess
import sys
from pathlib import Path

from chores import ask, chores

from agentlog import tool

TRACKED = {"titles.py": "print('Fish & Chips')\n"}
RUN = "import sys; sys.path.insert(0, 'checkout'); import titles"
worktree = dict(TRACKED)


@tool
def put_file(path, source):
    worktree[path] = source
    return f"wrote {path}"


@tool
def collect_patch():
    return {path: worktree[path] for path, before in TRACKED.items() if worktree[path] != before}


@tool
def evaluate_patch(patch):
    Path("checkout").mkdir(exist_ok=True)
    for path, source in (TRACKED | patch).items():
        Path("checkout", path).write_text(source)
    done = subprocess.run([sys.executable, "-I", "-c", RUN], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.splitlines()[-1])
    return done.stdout.strip()


def main():
    chores()
    helper = "def slug(text): return '-'.join(text.lower().replace('&', 'and').split())\n"
    put_file("slugs.py", ask("Write a slug helper.", helper, "issue-solver"))
    caller = "from slugs import slug\nprint(slug('Fish & Chips'))\n"
    put_file("titles.py", ask("Use it in titles.py.", caller, "issue-solver"))
    patch = collect_patch()
    chores()
    print(evaluate_patch(patch))


main()
