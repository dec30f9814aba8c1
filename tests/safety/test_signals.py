import os
import signal
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"


def test_a_deadline_reaches_the_program_wherever_it_lands_and_recording_goes_on(project):
    done = project.run("python", PROGRAMS / "deadlines.py", os.environ.get("DEADLINE_ROUNDS", 60))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    steps = project.steps
    assert [step.name for step in steps if step.end is None] == []
    last = steps[-1]
    assert (last.result.data[0]["text"], last.parent, last.session.info.root) == ("last", None, True)


def test_under_threads_tasks_forks_signals_and_kills_no_exception_or_finished_step_is_lost(project):
    seed, seconds = os.environ.get("SOAK_SEED", 1), float(os.environ.get("SOAK_SECONDS", 3))
    done = project.run("python", PROGRAMS / "soak.py", seed, seconds, timeout=seconds + 100)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    finished = set((project.folder / "finished").read_text().split())
    recorded = {step.first.args["ticket"].data for step in project.steps if step.end and step.tag == "tool"}
    assert len({ticket.partition("-")[0] for ticket in finished}) > 1
    assert finished - recorded == set()


def test_a_deadline_ends_a_wait_in_the_programs_code_that_we_called(project):
    done = project.launch(
        """
        import signal, time, agentlog

        class Slow(Exception):
            def __str__(self):
                signal.setitimer(signal.ITIMER_REAL, 0.01)
                Slow.__str__ = lambda self: "slow"
                time.sleep(1000)

        def expire(*_):
            raise TimeoutError("deadline")

        @agentlog.tool
        def fail():
            raise Slow

        signal.signal(signal.SIGALRM, expire)
        try:
            fail()
        except TimeoutError as error:
            print(error, type(error.__context__).__name__)
        """
    )
    assert (done.stdout, done.stderr) == ("deadline Slow\n", "")
    assert [step.status for step in project.steps] == ["error"]


def test_ctrl_c_has_the_same_traceback_and_exit_as_untraced(project):
    source = "import os, signal, time\nos.kill(os.getpid(), signal.SIGINT); time.sleep(1000)"
    assert project.launch(source, exits=-2).stderr.startswith(project.run("python", "app.py").stderr)


def test_a_deadline_is_not_lost_in_a_frameworks_callback(project):
    done = project.launch(
        """
        import signal, agentlog
        from langchain_core.runnables import RunnableLambda

        def expire(*_):
            raise ArithmeticError("deadline")

        class Value:
            pass

        def describe(value):
            signal.raise_signal(signal.SIGALRM)
            return {}

        signal.signal(signal.SIGALRM, expire)
        agentlog.register_describer(Value, describe)
        try:
            RunnableLambda(lambda value: 1).invoke(Value())
        except ArithmeticError as error:
            print(error)
        """
    )
    assert (done.stdout, done.stderr) == ("deadline\n", "")


def test_an_exception_injected_into_a_thread_while_we_record_reaches_it(project):
    done = project.launch(
        """
        import ctypes, threading, agentlog

        class Cancelled(Exception):
            pass

        class Message:
            def __str__(self):
                ident = ctypes.c_ulong(threading.get_ident())
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(Cancelled))
                while True:
                    pass

        try:
            with agentlog.tool_call(Message()):
                print("ran")
        except Cancelled:
            print("cancelled")
        """,
        AGENTLOG_STRICT="false",
    )
    assert (done.stdout, done.stderr) == ("cancelled\n", "")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_context_of_a_killed_run_says_that_it_had_not_ended(project, ending):
    source = f"import os, agentlog\nagentlog.tool(str)(1)\nos.kill(os.getpid(), {ending:d})"
    project.launch(source, exits=-ending)
    assert "had not ended when this was written; `agentlog context`" in project.context
    assert [step.status for step in project.steps] == ["ok"]


@pytest.mark.parametrize("start", ["sys.settrace(lambda *_: None)", "cProfile.Profile().enable()"])
def test_signals_that_come_at_once_do_not_hang_a_program_under_a_tracer(project, start):
    source = f"""
        import cProfile, signal, sys, agentlog
        from agentlog.interrupts import atomic

        @atomic
        def interrupted():
            signal.raise_signal(signal.SIGUSR1), signal.raise_signal(signal.SIGUSR2)

        for number in (signal.SIGUSR1, signal.SIGUSR2):
            signal.signal(number, lambda number, _: print(agentlog.tool(abs)(number)))
        {start}
        interrupted()
        (lambda: print(bool(sys.gettrace() or sys.getprofile()) or sys.version_info >= (3, 12)))()
    """
    project.write("app.py", source)
    done = project.run("agentlog", "run", "--timeout", "20", "--", "python", "app.py")
    assert done.stdout.split() == [f"{signal.SIGUSR1:d}", f"{signal.SIGUSR2:d}", "True"]
