"""Background runs are filed under their agent's name, so a second run of one agent erases the first."""

from chores import ask, chores

from agentlog import tool

runs = {}
ids = iter(["run-c41e", "run-9b07"])


@tool
def launch_run(agent, task):
    runs[agent] = {"id": next(ids), "task": task}
    return runs[agent]["id"]


@tool
def resume_run(run_id, message):
    for run in runs.values():
        if run["id"] == run_id:
            return f"{run['task']}: {message}"
    raise LookupError(f"there is no run {run_id}")


def main():
    chores()
    first = launch_run("tester", "cover the importer")
    chores(60)
    launch_run("tester", "cover the scheduler")
    follow_up = ask("What should the first tester try next?", "add an empty file", "team-lead")
    try:
        print(resume_run(first, follow_up))
    finally:
        chores()


main()
