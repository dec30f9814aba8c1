"""What a step that has not ended has put out."""

import json
import time

import pytest

from tests.model_server import Say
from tests.programs import Project

pytestmark = pytest.mark.slow

KEY = "sk-proj-" + "Zq7Xw2Lm9Rk4Tb8Vn3Yp6Hd1Fs5Gc0Ja"


def wait_for(project, holds):
    deadline = time.monotonic() + 60
    while not holds(project.steps):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_hung_tool_and_a_stalled_stream_show_it_even_after_a_kill_and_in_a_bundle(project, model, tmp_path):
    source = f"""
        import sys, threading, agentlog, openai
        agentlog.enable()

        def ask():
            said = [dict(role="user", content="hi")]
            list(openai.OpenAI().chat.completions.create(model="m", messages=said, stream=True))

        @agentlog.tool
        def load():
            print("row 1", flush=True)
            sys.stdin.readline()

        @agentlog.tool
        def connect():
            print("connecting with {KEY[:20]}", end="")
            print("no route", file=sys.stderr)
            threading.Thread(target=ask).start()
            sys.stdin.readline()

        load()
        connect()
    """
    project.write("app.py", source)
    model.script(Say(f"Your key is {KEY[:20]}", then="stall"))
    with project.start("python", "app.py", **model.environment) as agent:
        assert agent.stdout.readline() == "row 1\n"
        wait_for(project, lambda steps: steps[0].printed == {"stdout": "row 1\n"})
        agent.stdin.write("\n")
        agent.stdin.flush()
        wait_for(project, lambda steps: len(steps) == 3 and steps[2].reply_so_far == "Your key is …")
        wait_for(project, lambda steps: len(steps[1].printed) == 2)
        agent.kill()
    assert len(list(project.store.rglob("*.progress"))) == 2
    assert KEY[8:12].encode() not in project.stored_bytes()

    project.agentlog("export", "latest", "--format", "bundle", "-o", "run.bundle")
    elsewhere = Project(tmp_path / "elsewhere")
    elsewhere.write(".agentlog/.gitignore", "*")
    elsewhere.agentlog("import", project.folder / "run.bundle")
    for each in (project, elsewhere):
        shown = json.loads(each.agentlog("show", "latest", 2, "--json").stdout)
        assert (shown["status"], shown["stdout"], shown["stderr"]) == (
            "incomplete",
            "connecting with …",
            "no route\n",
        )
        context = each.agentlog("context").stdout
        assert '"stderr":"no route\\n"' in context
        assert '"reply_so_far":"Your key is …"' in context


# gevent watches for children only from its first fork on, and waits for ever if that child is quicker.
GEVENT = "import gevent.monkey; gevent.monkey.patch_all(); gevent.get_hub().loop.install_sigchld()"


@pytest.mark.parametrize("patch", ["", GEVENT])
def test_the_program_meets_no_thread_and_keeps_its_signals(project, patch):
    source = f"""
        {patch}
        import os, signal, threading, warnings, agentlog
        warnings.simplefilter("always")
        agentlog.enable()

        @agentlog.tool
        def work():
            print("begun", flush=True)
            assert threading.active_count() == 1
            assert signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1]) == set()
            os.kill(os.getpid(), signal.SIGUSR1)
            assert signal.sigwait([signal.SIGUSR1]) == signal.SIGUSR1
            for number in range(20):
                print(number, flush=True)
                if not (child := os.fork()):
                    print("child", flush=True)
                    os._exit(0)
                assert len(os.listdir("/proc/self/task")) == 1
                os.waitpid(child, 0)
            os._exit(0)

        work()
    """
    project.write("app.py", source)
    done = project.run("python", "app.py")
    assert (done.returncode, done.stderr) == (0, "")
    [step] = project.steps
    assert step.printed["stdout"].split() == ["begun", *map(str, range(20))]
