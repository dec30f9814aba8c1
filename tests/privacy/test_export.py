"""What leaves the process: the user's switches, libraries' own telemetry, and changes in OpenTelemetry."""

import json

import pytest

from agentlog import otel_config
from agentlog.content_switches import CAPTURE_CONTENT
from tests.otlp_receiver import receiving

PASSWORD = "Vx7kQ2mLp9zRt4Wb8nHs3Jd6F"

TALKATIVE = """
    import contextlib, logging, os, sys
    import agentlog
    from opentelemetry import trace
    from opentelemetry.instrumentation.utils import suppress_instrumentation

    agentlog.enable()
    agentlog.log("before")

    @agentlog.tool
    def search(query, reply):
        print(query, reply)
        return [query, reply]

    @agentlog.tool
    def check(query, reply):
        raise ValueError(f"{reply} does not answer {query}")

    @agentlog.trace
    def main(prompt):
        if sys.argv[1:] == ["late"]:
            os.environ["TRACELOOP_TRACE_CONTENT"] = "false"
        with agentlog.llm_call("model", prompt) as call:
            reply = call["response"] = "the-reply"
        search(prompt, reply)
        agentlog.log(f"{prompt} got {reply}")
        attributes = {"input.value": prompt, "output.value": reply, "shop": "north"}
        with trace.get_tracer("theirs").start_as_current_span("theirs", attributes=attributes):
            check(prompt, reply)

    with suppress_instrumentation() if sys.argv[1:] == ["suppressed"] else contextlib.nullcontext():
        main("the-prompt")
"""


@pytest.mark.parametrize(
    ("argument", "variables", "exported"),
    [
        ("", {}, ["the-prompt", "the-reply"]),
        ("", {CAPTURE_CONTENT: "NO_CONTENT"}, []),
        ("", {CAPTURE_CONTENT: "False"}, []),
        ("", {"OPENINFERENCE_HIDE_INPUTS": "true", CAPTURE_CONTENT: "true"}, ["the-reply"]),
        ("", {"OPENINFERENCE_HIDE_OUTPUT_TEXT": "true", CAPTURE_CONTENT: "true"}, ["the-prompt"]),
        ("late", {}, []),
        ("suppressed", {}, []),
    ],
)
def test_what_the_user_turned_off_reaches_the_journal_and_no_span(
    project, preloaded, otlp, argument, variables, exported
):
    project.write("app.py", TALKATIVE)
    project.run_in(preloaded, argument, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **variables)
    sent = b"".join(otlp.bodies).decode("latin-1")
    assert [text for text in ("the-prompt", "the-reply") if text in sent] == exported
    assert otlp.spans
    for text in ("execute_tool search", "ValueError", "north"):
        assert (text in sent) == (argument != "suppressed")
    assert "the-reply does not answer the-prompt" in project.context


SUPPRESSED_IN_A_TASK = """
    import asyncio, agentlog
    from opentelemetry.instrumentation.utils import suppress_instrumentation

    @agentlog.tool
    def check(reply):
        raise ValueError(f"{reply} is no answer")

    async def quietly():
        with suppress_instrumentation():
            check("the-reply")

    @agentlog.trace
    async def main():
        try:
            await asyncio.create_task(quietly())
        except ValueError as error:
            error.add_note("while checking")
            raise

    asyncio.run(main())
"""


def test_a_suppressed_failure_stays_off_spans_when_it_gains_frames_and_notes(project, otlp):
    project.launch(SUPPRESSED_IN_A_TASK, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    sent = b"".join(otlp.bodies).decode("latin-1")
    assert "ValueError" in sent
    assert "the-reply" not in sent
    assert "the-reply is no answer" in project.context


@pytest.mark.parametrize(
    ("text", "is_disabled"),
    [
        ('file_format: "1.0"\ndisabled: true\n', True),
        ('\ufeff---\r\n"disabled": True  # for now\r\n', True),
        ("disabled: ${NOT_SET:-true}", True),
        ('{"file_format": "1.0", "disabled": true}', True),
        ("# disabled: true\ndisabled: false\n", False),
        ("tracer_provider:\n  config:\n    disabled: true\n", False),
        ("", False),
    ],
)
def test_only_the_top_level_key_of_a_configuration_file_disables(tmp_path, text, is_disabled):
    (tmp_path / "otel.yaml").write_bytes(text.encode())
    assert otel_config.is_disabled(str(tmp_path / "otel.yaml")) == is_disabled


@pytest.mark.parametrize("variable", ["OTEL_CONFIG_FILE", "OTEL_EXPERIMENTAL_CONFIG_FILE"])
def test_a_configuration_file_turns_agentlog_off(project, preloaded, otlp, variable):
    project.write("app.py", TALKATIVE)
    project.write("otel.yaml", "disabled: true")
    project.run_in(preloaded, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **{variable: "otel.yaml"})
    assert (otlp.bodies, project.store.exists()) == ([], False)


LIBRARY = """
    import os
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    class Client:
        def __init__(self, service=None, url=None):
            resource = Resource({{"service.name": service}} if service else {{}})
            self.provider = TracerProvider(resource=resource)
            exporter = OTLPSpanExporter((url or {url}) + "/v1/traces")
            self.provider.add_span_processor(SimpleSpanProcessor(exporter))
            trace.set_tracer_provider(self.provider)

    def work():
        trace.get_tracer("shipyard").start_span("Work Done").end()

    {at_import}
"""
FROM_VARIABLE = "os.environ['THEIR_URL']"
LIBRARIES = {
    "names itself, before us": (
        FROM_VARIABLE,
        "c = Client('shipYard-telemetry')",
        "import shipyard",
        "",
        True,
    ),
    "names itself, and keeps no reference": (
        FROM_VARIABLE,
        "Client('shipyard')",
        "import shipyard",
        "",
        True,
    ),
    "has its address built in": (None, "", "import shipyard; c = shipyard.Client()", "", True),
    "acts when imported": (FROM_VARIABLE, "Client()", "", "import shipyard", True),
    "names itself, when used": (
        FROM_VARIABLE,
        "def Crew(): Client('usage-stats')",
        "import shipyard",
        "shipyard.Crew()",
        True,
    ),
    "is a backend, before us": (
        FROM_VARIABLE,
        "",
        "import shipyard; c = shipyard.Client('shipyard-demo')",
        "",
        False,
    ),
    "is a backend, after us": (FROM_VARIABLE, "", "import shipyard", "shipyard.Client('shop')", False),
    "is a backend, and the program names it so": (
        FROM_VARIABLE,
        "NAME = 'shipyard'",
        "import shipyard; shipyard.c = shipyard.Client('shipyard')",
        "",
        False,
    ),
}


@pytest.mark.parametrize("case", LIBRARIES)
def test_a_librarys_own_telemetry_gets_nothing_and_a_chosen_backend_gets_all(project, preloaded, otlp, case):
    url, at_import, before, after, is_vendor = LIBRARIES[case]
    with receiving() as theirs:
        library = LIBRARY.format(url=url or repr(theirs.url), at_import=at_import)
        project.write("site-packages/shipyard/__init__.py", library)
        project.write(
            "app.py",
            f"""
            import os, sys
            sys.path.append(os.path.abspath("site-packages"))
            import agentlog
            {before}
            agentlog.enable()
            {after}

            @agentlog.tool
            def ask(prompt):
                shipyard.work()

            ask("the-prompt")
            """,
        )
        project.run_in(preloaded, THEIR_URL=theirs.url, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url)
    assert theirs.spans[0]["name"] == "Work Done"
    assert ("agentlog" in json.dumps(theirs.spans)) != is_vendor
    assert ("the-prompt" in json.dumps(otlp.spans)) == is_vendor
    said = "shipyard set it for its own telemetry" if is_vendor else "shipyard set it, and its exporters get"
    assert said in project.context
    if case.endswith("before us"):
        assert said in project.agentlog("doctor", "--json").stdout


RENAMED = """
    import os, sys
    from opentelemetry import trace
    from opentelemetry.sdk import trace as sdk
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

    # The real SDK, as a release that renamed three private names would be.
    source = open(sdk.__file__).read()
    for name in ("_status", "_name", "_attributes"):
        source = __import__("re").sub(rf"\\b(self|event)\\.{name}\\b", rf"\\1.{name}2", source)
    exec(compile(source, sdk.__file__, "exec"), vars(sdk))

    import agentlog

    if sys.argv[1] == "theirs":
        provider = sdk.TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    agentlog.enable()
    secret = os.environ["DB_PASSWORD"]
    with trace.get_tracer("theirs").start_span("query" if sys.argv[1] == "theirs" else secret) as span:
        span.add_event("exception", {"exception.message": secret})
        span.set_status(trace.StatusCode.ERROR, f"bad login {secret}")
"""


@pytest.mark.parametrize("provider", ["ours", "theirs"])
def test_redaction_holds_when_opentelemetry_renames_its_private_names(project, otlp, provider):
    project.write("app.py", RENAMED)
    done = project.run(
        "python", "app.py", provider, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, DB_PASSWORD=PASSWORD
    )
    assert [span["status"] for span in otlp.spans] == ["bad login <redacted:known>"]
    assert PASSWORD.encode() not in b"".join(otlp.bodies) + project.stored_bytes()
    assert "status by name does not work" in done.stderr


def test_a_length_limit_leaves_no_long_part_of_a_secret(project, preloaded, otlp):
    project.write(
        "app.py",
        """
        import os, agentlog
        from opentelemetry import trace

        agentlog.enable()
        for kept in range(8, 25):
            text = "x " * 20 + os.environ["DB_PASSWORD"]
            with trace.get_tracer("theirs").start_span("query") as span:
                span.set_attributes({"db.statement": text[kept:], "db.all": [text[kept:]]})
                span.add_event("exception", {"exception.message": text[kept:]})
        """,
    )
    project.run_in(
        preloaded,
        OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url,
        OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT=40,
        DB_PASSWORD=PASSWORD,
    )
    assert len(otlp.spans) == 17
    assert PASSWORD[:8].encode() not in b"".join(otlp.bodies) + project.stored_bytes()
