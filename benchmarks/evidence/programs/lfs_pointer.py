"""A repository gives a Git LFS pointer in place of one large file, and the pointer is parsed as its data."""

import json
from pathlib import Path

from chores import chores

from agentlog import tool

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0\nsize 48211907\n"


@tool
def list_folder(repository, folder):
    return [f"{folder}/{name}.jsonl" for name in ("arithmetic", "dialogues", "geography")]


@tool
def get_raw_file(repository, path):
    if "dialogues" in path:
        return POINTER
    return "".join(json.dumps({"question": f"Q{number}", "answer": number}) + "\n" for number in range(6))


def mirror(repository, cache):
    cache.mkdir(exist_ok=True)
    for path in list_folder(repository, "suites"):
        (cache / Path(path).name).write_text(get_raw_file(repository, path))


def load_examples(cache):
    examples = []
    for file in sorted(cache.iterdir()):
        with file.open() as lines:
            examples.extend(map(json.loads, lines))
    return examples


chores()
mirror("quality/evals", Path("cache"))
chores()
print(len(load_examples(Path("cache"))))
