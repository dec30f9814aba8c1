import json


def commit_all(project):
    project.run("git", "init", "-qb", "main")
    project.run("git", "add", ".")
    project.run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "start"
    )
    return project.run("git", "rev-parse", "HEAD").stdout[:7]


def test_the_header_has_the_git_state_and_the_store_ignores_itself(project):
    project.write("app.py", "limit = 1\n")
    commit = commit_all(project)
    project.launch("limit = 1\n")
    assert f"# git: main@{commit}\n" in project.context
    assert project.run("git", "status", "--porcelain").stdout == ""

    project.launch("limit = 2\n" + "pass\n" * 100)
    assert f"# git: main@{commit} (dirty)\n" in project.context
    git = project.recording.session.info.git
    assert "+limit = 2" in git.diff
    assert (len(git.diff.splitlines()), git.diff_cut) == (50, True)


def test_each_task_has_its_own_session_and_context(project):
    done = project.launch(
        """
        import asyncio, json, agentlog

        async def turn(name):
            with agentlog.session(name, "task"):
                for _ in range(2):
                    with agentlog.tool_call(f"{name}_tool", {}):
                        await asyncio.sleep(0)
                return agentlog.get_debug_context()

        async def main():
            return await asyncio.gather(turn("north"), turn("south"))

        print(json.dumps(asyncio.run(main())))
        """
    )
    north, south = json.loads(done.stdout)
    assert ("north_tool" in north, "south_tool" in north, "south_tool" in south) == (True, False, True)
    assert [(step.session.info.agent, step.number) for step in project.steps] == [
        ("north", 1),
        ("south", 1),
        ("north", 2),
        ("south", 2),
    ]


def test_turns_follow_each_other_and_other_agents_nest(project):
    done = project.launch(
        """
        import json, os, agentlog
        step = agentlog.tool(abs)
        ids = []
        for agent in ["planner", "coder", *["planner"] * 200]:
            ids.append(agentlog.start_session(agent, "task"))
            step(1)
        agentlog.end_session(); agentlog.end_session()
        step(2)
        print(json.dumps([ids, len(os.listdir("/dev/fd"))]))
        """
    )
    ids, open_files = json.loads(done.stdout)
    recording = project.recording
    root = recording.session.info.id
    assert [recording.sessions[each].info.parent for each in ids[:4]] == [root, ids[0], root, root]
    assert recording.steps[-1].session is recording.session
    assert open_files < 30


def test_a_child_process_is_a_child_session_wherever_it_starts(project):
    project.write("elsewhere/child.py", "size = 0\n1 / size\n")
    project.launch(
        """
        import subprocess, sys
        subprocess.run([sys.executable, "-c", "pass"])
        subprocess.run([sys.executable, "child.py"], cwd="elsewhere")
        """
    )
    root, child = project.recording.sessions.values()
    assert child.info.parent == root.info.id
    assert project.lines("error")[0]["session"] == child.info.id
    assert not (project.folder / "elsewhere" / ".agentlog").exists()


def test_a_session_holds_the_exception_that_ended_it(project):
    project.launch(
        """
        import contextlib, agentlog
        with contextlib.suppress(KeyError), agentlog.session("agent", "task"):
            {}["missing"]
        """
    )
    assert [(step.session.info.agent, step.name) for step in project.steps] == [("agent", "KeyError")]
