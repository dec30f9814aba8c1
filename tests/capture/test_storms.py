import sys

from agentlog.analysis.failures import incidents


def values_of(error):
    return {
        name: value.data
        for frame in error.frames[::-1]
        for name, value in (frame.values | frame.locals).items()
    }


def test_a_storm_is_folded_and_the_one_different_failure_is_reported(project):
    project.launch(
        """
        import agentlog

        @agentlog.tool
        def load(row):
            reason = "has no owner" if row == 3000 else f"number {row} is late"
            raise ValueError(reason)

        for row in range(10_001):
            try:
                load(row)
            except ValueError:
                pass
        """
    )
    recording = project.recording
    assert [step.status for step in recording.steps] == ["error"] * 10_001
    assert sum(not step.failure.like for step in recording.steps) < 200
    different, storm = incidents(recording)
    assert (different.count, storm.count) == (1, 10_000)
    assert values_of(different.failure.error)["row"] == 3000
    assert values_of(storm.failure.error)["row"] == storm.step.args["row"].data
    assert "has no owner" in project.context
    assert any(10_000 in line.values() for line in project.lines("error"))


def test_a_repeat_that_ends_the_process_gets_its_own_values_and_no_repeat_leaks(project):
    project.launch(
        """
        import agentlog

        @agentlog.tool
        def log_in(attempt):
            password = f"hunter{attempt}hunter"
            raise PermissionError(f"refused {password}")

        for attempt in range(300):
            try:
                log_in(attempt)
            except PermissionError:
                pass
        log_in(777)
        """,
        exits=1,
    )
    (incident,) = incidents(project.recording)
    assert (incident.count, incident.how) == (301, "uncaught")
    assert values_of(incident.failure.error)["attempt"] == 777
    assert not any(
        f"hunter{attempt}hunter".encode() in project.stored_bytes() for attempt in (0, 100, 299, 777)
    )


def test_a_recursion_error_that_crosses_tools_is_reported_once_and_ends_every_step(project):
    done = project.launch(
        """
        import agentlog

        @agentlog.tool
        def descend(depth):
            return descend(depth + 1)

        descend(0)
        """,
        exits=1,
    )
    assert done.stderr.count("Traceback") == 1
    assert {step.status for step in project.steps} == {"error"}
    (incident,) = incidents(project.recording)
    assert (incident.count, incident.failure.error.type) == (1, "RecursionError")
    assert values_of(incident.failure.error)["depth"] > 300
    assert "RecursionError" in project.context


def test_a_real_memory_error_is_reported_with_its_values(project):
    assert sys.platform == "linux", "only Linux enforces RLIMIT_AS"
    done = project.launch(
        """
        import resource, agentlog

        @agentlog.tool
        def hoard(size):
            chain = None
            while True:
                chain = [chain, bytes(size)]

        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 40_000_000,) * 2)
        hoard(20_000)
        """,
        exits=1,
    )
    assert "agentlog:" not in done.stderr
    assert project.steps[0].status == "error"
    assert values_of(project.steps[0].failure.error)["size"] == 20_000
    assert "MemoryError" in project.context


def test_steps_in_signal_handlers_finalizers_and_forks_neither_hang_nor_go_missing(project):
    done = project.launch(
        """
        import gc, os, signal, threading, warnings, agentlog
        warnings.simplefilter("ignore")
        calls = []
        step = agentlog.tool("step")(lambda n: calls.append(n) or 1 / (n % 50))

        def attempt(n=1, *_):
            try:
                step(n)
            except ZeroDivisionError:
                pass

        class Litter:
            def __init__(self):
                self.me = self
            __del__ = lambda self: attempt(0)

        def work():
            for n in range(300):
                attempt(n)
                Litter() if n % 10 == 0 else None

        gc.set_threshold(50)
        signal.signal(signal.SIGALRM, lambda *_: [attempt(), signal.setitimer(signal.ITIMER_REAL, 0.002)])
        signal.setitimer(signal.ITIMER_REAL, 0.002)
        threads = [threading.Thread(target=work) for _ in range(2)]
        [thread.start() for thread in threads]
        for _ in range(5):
            if not os.fork():
                agentlog.tool("in child")(abs)(1)
                os._exit(0)
            os.wait()
        work()
        [thread.join() for thread in threads]
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        gc.collect()
        print(len(calls))
        """,
        AGENTLOG_MAX_MB=4,
    )
    recording = project.recording
    assert sum(step.session is recording.session and bool(step.end) for step in recording.steps) == int(
        done.stdout
    )
    assert sum(step.name == "in child" for step in recording.steps) == 5
