from agentlog_instrumentors.catalog import INTEGRATIONS


def model_steps(project):
    return [step.name for step in project.steps if step.tag == "llm"]


def test_no_library_is_imported_that_the_program_has_not(project):
    project.write(
        "app.py",
        """
        import sys, agentlog
        print([name for name in ("openai", "anthropic", "httpx", "httpx2") if name in sys.modules])
        """,
    )
    assert project.run("python", "app.py", AGENTLOG="true").stdout == "[]\n"


def test_patches_come_off_and_go_on_again_also_under_anothers_wrapper(project, model, preloaded):
    source = """
        import sys, anthropic, openai, wrapt, agentlog
        from openai._base_client import SyncAPIClient
        from agentlog_instrumentors.openai import OpenAIInstrumentor

        client, claude = openai.OpenAI(), anthropic.Anthropic()
        http = next(each for each in type(client._client).__mro__ if "_send_single_request" in vars(each))
        theirs = []

        def methods():
            names = {SyncAPIClient: "request", http: "_send_single_request"}
            return [vars(owner)[name] for owner, name in names.items()]

        def ask(name):
            client.chat.completions.create(model=name, messages=[])

        originals = methods()
        agentlog.enable()
        ask("on")
        OpenAIInstrumentor().uninstrument()
        ask("openai off")
        body = {"model": "plain HTTP still on", "messages": []}
        sys.modules[http.__module__.partition(".")[0]].post(f"{client.base_url}chat/completions", json=body)
        claude.messages.create(model="anthropic still on", max_tokens=9, messages=[])
        agentlog.disable()
        assert all(now is before for now, before in zip(methods(), originals))
        agentlog.enable()
        counting = lambda call, _, args, kwargs: theirs.append(1) or call(*args, **kwargs)
        wrapt.wrap_function_wrapper(SyncAPIClient, "request", counting)
        agentlog.disable()
        ask("off")
        agentlog.enable()
        ask("on again")
        assert theirs == [1, 1]
    """
    project.write("app.py", source)
    assert project.run_in(preloaded, **model.environment).stderr == ""
    assert model_steps(project) == ["on", "plain HTTP still on", "anthropic still on", "on again"]


def test_an_instrumentor_works_alone_in_a_provider_of_the_programs_own(project, model):
    source = """
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
        from agentlog_instrumentors.openai import OpenAIInstrumentor

        provider, exporter = TracerProvider(), InMemorySpanExporter()
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        OpenAIInstrumentor().instrument(tracer_provider=provider)
        import openai

        openai.OpenAI().embeddings.create(model="m", input="Hi")
        [span] = exporter.get_finished_spans()
        print(span.name, span.attributes["gen_ai.embeddings.dimension.count"])
    """
    project.write("app.py", source)
    assert project.run("python", "app.py", **model.environment).stdout == "embeddings m 4\n"
    assert not project.store.exists()


def test_a_transport_that_answers_from_memory_is_recorded(project, preloaded):
    source = """
        import importlib, json, openai, agentlog

        bases = (each.__module__.partition(".")[0] for each in openai.DefaultHttpxClient.__mro__)
        http = importlib.import_module(next(name for name in bases if name.startswith("httpx")))
        event = {"choices": [{"delta": {"content": "streamed"}}]}
        replies = [
            http.Response(200, json={"choices": [{"message": {"content": "plain"}}]}),
            http.Response(200, text=f'data: {json.dumps(event)}\\n\\ndata: [DONE]\\n\\n'),
        ]
        memory = http.Client(transport=http.MockTransport(lambda request: replies.pop(0)))
        client = openai.OpenAI(api_key="k", base_url="http://127.0.0.1/v1", http_client=memory)
        print(client.chat.completions.create(model="m", messages=[]).choices[0].message.content)
        with client.chat.completions.create(model="m", messages=[], stream=True) as stream:
            print(next(stream).choices[0].delta.content)
    """
    project.write("app.py", source)
    assert project.run_in(preloaded, AGENTLOG="true").stdout == "plain\nstreamed\n"
    found = [(step.status, step.answer.out["v"]) for step in project.steps if step.tag == "llm"]
    assert found == [("ok", "plain"), ("ok", "streamed")]


def test_a_method_that_has_moved_is_named_and_the_program_runs(project, preloaded):
    source = """
        from openai._base_client import AsyncAPIClient
        del AsyncAPIClient.request
        import agentlog
        from agentlog_instrumentors.catalog import INTEGRATIONS
        print(INTEGRATIONS["agentlog_openai"].diagnose()[0][1])
    """
    project.write("app.py", source)
    done = project.run_in(preloaded, AGENTLOG="true")
    assert done.stdout == "not recorded: AsyncAPIClient.request not found\n"
    notice = "openai._base_client.AsyncAPIClient.request was not found, so steps may go unrecorded"
    assert done.stderr == f"agentlog: {notice}\n"
    assert notice in project.recording.notices


def test_the_installed_libraries_have_every_method_that_is_patched():
    for name in ("agentlog_openai", "agentlog_anthropic", "agentlog_http"):
        assert {state for _, state in INTEGRATIONS[name].diagnose()} == {"patched when imported"}
