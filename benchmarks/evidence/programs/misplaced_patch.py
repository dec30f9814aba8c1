"""A repair loop writes each fix to a new file beside the real one, so the tests never change."""

import json

from chores import ask, chores

from agentlog import tool

FILES = {"src/text/slug.py": "def slug(title):\n    return title.replace(' ', '-')\n"}
FIXES = [
    "title.lower().replace(' ', '-')",
    "'-'.join(title.lower().split())",
    "title.strip().lower().replace(' ', '-')",
    "'-'.join(word.lower() for word in title.split())",
    "title.replace(' ', '-').lower()",
]


@tool
def run_tests():
    if "lower" in FILES["src/text/slug.py"]:
        return {"passed": True, "output": "14 passed"}
    return {"passed": False, "output": "src/text/slug.py: expected 'big-news', got 'Big-News'"}


@tool
def write_file(path, content):
    outcome = "updated" if path in FILES else "created"
    FILES[path] = content
    return outcome


def repair():
    report = run_tests()
    for fix in FIXES:
        edit = json.dumps({"path": "src/slug.py", "content": f"def slug(title):\n    return {fix}\n"})
        write_file(**json.loads(ask(f"Mend this failure: {report['output']}", edit, "coder")))
        chores(42)
        report = run_tests()
        if report["passed"]:
            return report["output"]
    raise RuntimeError(f"still failing after {len(FIXES)} attempts")


chores()
print(repair())
