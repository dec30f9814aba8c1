import pytest


def test_reading_a_frame_changes_neither_its_locals_dict_nor_what_stays_alive(project):
    done = project.launch(
        """
        import sys, weakref, agentlog

        class Tensor:
            pass

        @agentlog.tool
        def send(model):
            raise ConnectionError(model)

        def ask(model):
            params = locals()
            for attempt in range(2):
                try:
                    send(**params)
                except ConnectionError:
                    agentlog.log_vars(*[attempt])
            return params

        def train():
            tensor = Tensor()
            alive = weakref.ref(tensor)
            try:
                send("m")
            except ConnectionError:
                pass
            del tensor
            return alive() is not None

        def tracer(frame, event, argument):
            return tracer if frame.f_code.co_name in ("ask", "train") else None

        print(ask("m"), train())
        sys.settrace(tracer)
        print(ask("m"), train())
        """
    )
    assert done.stdout == "{'model': 'm'} False\n" * 2
    assert project.steps[0].failure.error.frames[1].locals["attempt"].data == 0


@pytest.mark.parametrize("switch", ["true", "false"])
def test_a_frozen_exception_passes_through_every_block_and_wrapper(project, switch):
    done = project.launch(
        """
        import dataclasses, agentlog

        @dataclasses.dataclass(frozen=True)
        class Refused(Exception):
            code: int

        def refuse():
            raise Refused(402)

        def pages():
            yield refuse()

        def inside(block):
            with block:
                refuse()

        for run in (
            lambda: inside(agentlog.session("agent")),
            lambda: inside(agentlog.tool_call("tool")),
            lambda: inside(agentlog.llm_call("model")),
            agentlog.session("agent")(refuse),
            agentlog.trace(refuse),
            lambda: list(agentlog.tool(pages)()),
        ):
            try:
                run()
            except Refused as error:
                print(error.code, end=" ")
        """,
        AGENTLOG=switch,
    )
    assert (done.stdout, done.stderr) == ("402 " * 6, "")


def test_a_wrapped_function_that_has_run_is_pickled_by_value(project):
    done = project.launch(
        """
        import sys, cloudpickle, dill, agentlog

        def make():
            @agentlog.tool
            def factorial(number):
                return number * factorial(number - 1) if number else 1

            @agentlog.tool
            def pages(number):
                yield from range(number)

            return factorial, pages

        factorial, pages = make()
        factorial(1), list(pages(1))
        for pickler in (cloudpickle, dill if sys.version_info < (3, 15) else cloudpickle):  # dill's limit
            copies = pickler.loads(pickler.dumps((factorial, pages)))
            print(copies[0](3), list(copies[1](2)))
        """
    )
    assert (done.stdout, done.stderr) == ("6 [0, 1]\n" * 2, "")
    assert len(project.steps) == 3 + 2 * 5


@pytest.mark.parametrize("is_patched_first", [False, True])
def test_greenlets_that_start_processes_run_once_and_get_their_timeouts(project, otlp, is_patched_first):
    source = """
        from gevent import monkey; monkey.patch_all()
        import subprocess, time, gevent, agentlog
        agentlog.enable()

        @agentlog.tool
        def echo(number):
            return int(subprocess.check_output(["echo", str(number)]))

        for _ in range(2):
            print([job.get() for job in [gevent.spawn(echo, number) for number in range(3)]])
        try:
            with gevent.Timeout(0.01, TimeoutError("late")):
                agentlog.tool(time.sleep)(1000)
        except TimeoutError as error:
            print(error)
        """
    project.write("app.py", source)
    variables = {"OTEL_EXPORTER_OTLP_ENDPOINT": otlp.url}
    done = (
        project.run("python", "app.py", **variables)
        if is_patched_first
        else project.launch(source, **variables)
    )
    assert (done.stdout, done.stderr) == ("[0, 1, 2]\n[0, 1, 2]\nlate\n", "")
    assert [step.status for step in project.steps] == ["ok"] * 6 + ["error"]
    assert len(otlp.spans) == 7


def test_three_model_calls_in_greenlets_are_three_steps(project, model):
    project.write(
        "app.py",
        """
        from gevent import monkey; monkey.patch_all()
        import gevent, openai

        create = openai.OpenAI().chat.completions.create
        messages = [{"role": "user", "content": "Hi"}]
        jobs = [gevent.spawn(create, model="m", messages=messages) for _ in range(3)]
        print(len([job.get() for job in jobs]))
        """,
    )
    done = project.run("opentelemetry-instrument", "python", "app.py", **model.environment)
    assert (done.stdout, done.stderr) == ("3\n", "")
    assert [step.tag for step in project.steps] == ["llm"] * 3
