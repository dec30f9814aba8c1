"""A shell tool puts a warning before a command's output, and its first letters are taken for a commit."""

from chores import chores

from agentlog import tool

COMMIT = "9f2c41d7be03a6c15d88e4f0a2b79c3d61e5f804"
OUTPUT = {
    "git fetch --tags": "",
    "git status --short": "",
    "git rev-parse release": f"warning: refname 'release' is ambiguous.\n{COMMIT}\n",
}
IMAGES = {"shop:9f2c41d", "shop:41aa07e"}


@tool
def run_shell(command):
    return {"exit_code": 0, "output": OUTPUT[command]}


@tool
def deploy(image, cluster):
    if image not in IMAGES:
        raise LookupError(f"manifest for {image} not found")
    return f"deployed {image}"


def release_commit():
    run_shell("git fetch --tags")
    if run_shell("git status --short")["output"]:
        raise RuntimeError("the checkout has changes")
    return run_shell("git rev-parse release")["output"].strip()[:7]


chores()
commit = release_commit()
chores()
print(deploy(f"shop:{commit}", "staging"))
