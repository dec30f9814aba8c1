"""A workflow's loop gets a scope without the agents' threads, so a step that should resume starts afresh."""

from chores import amid_chores, ask

from agentlog import tool

threads = {}
FILES = {"rates/rounding.py": "round(amount, 1)"}


@tool
def open_thread(resume):
    name = resume or f"thread-{len(threads) + 41}"
    threads.setdefault(name, [])
    return name


@tool
def amend_file(path):
    if path not in FILES:
        raise FileNotFoundError(f"the branch has no {path}")
    return f"amended {path}"


def agent_step(scope, step, prompt, resumes=False):
    name = open_thread(scope["threads"].get(scope["last"]) if resumes else None)
    scope["threads"][step], scope["last"] = name, step
    threads[name].append(prompt)
    seen = "\n".join(threads[name])
    threads[name].append(ask(seen, "rates/rounding.py" if "rates/" in seen else "src/main.py", "pr-worker"))
    return threads[name][-1]


def loop_scope(parent):
    return {"threads": {}, "last": parent["last"]}


def main():
    scope = {"threads": {}, "last": None}
    with amid_chores():
        agent_step(scope, "implement", "Round the fees in rates/ and name the file that you changed.")
        for remark in ["Use two decimals."]:
            prompt = f"A reviewer says: {remark} Which file of your change needs that?"
            print(amend_file(agent_step(loop_scope(scope), "revise", prompt, resumes=True)))


main()
