import json
import shutil

import pytest

from tests.programs import LAUNCHER
from tests.test_examples import KEY, ROOT

pytestmark = pytest.mark.backend


def crash_the_grader(project, model, **variables):
    shutil.copy(ROOT / "examples/grader/app.py", project.folder)
    model.script('{"score": 1.5}')
    variables |= {**model.environment, "OPENAI_API_KEY": KEY, "AGENTLOG_TOOLS": "app:validate_*"}
    done = project.run(LAUNCHER, "python", "app.py", **variables)
    assert (done.returncode, "not reaching" in done.stderr) == (1, False)


@pytest.mark.parametrize("protocol", ["http", "grpc"])
def test_the_crash_reaches_phoenix_with_kinds_tokens_session_and_locals(project, model, phoenix, protocol):
    where = {"OTEL_EXPORTER_OTLP_ENDPOINT": phoenix.url}
    if protocol == "grpc":
        where = {"OTEL_EXPORTER_OTLP_ENDPOINT": phoenix.grpc_url, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}
    crash_the_grader(project, model, OTEL_SERVICE_NAME=f"grader-{protocol}", **where)

    run, *spans = phoenix.spans(f"grader-{protocol}", 4)
    llm, tool, crash = spans
    assert (run["name"], run["status_code"], llm["parent_id"]) == (
        "run app.py",
        "ERROR",
        run["context"]["span_id"],
    )
    assert [span["context"]["span_id"] for span in spans] == [step.first.span for step in project.steps]
    assert (llm["span_kind"], tool["span_kind"], crash["status_code"]) == ("LLM", "TOOL", "ERROR")
    usage = project.steps[0].answer.usage
    assert llm["attributes"]["llm.token_count.prompt"] == usage.input
    assert llm["attributes"]["llm.token_count.completion"] == usage.output
    assert "1.5" in tool["attributes"]["input.value"]
    assert json.loads(crash["attributes"]["agentlog.locals"])["score"] == {
        "t": "float",
        "v": 1.5,
    }
    (session,) = phoenix.sessions(f"grader-{protocol}")
    assert session["session_id"] == project.recording.session.info.id
    assert "Qz7" not in json.dumps(spans)
    assert "Grade the answer" not in json.dumps(spans)


def test_with_content_capture_phoenix_has_the_conversation(project, model, phoenix):
    crash_the_grader(
        project,
        model,
        OTEL_SERVICE_NAME="grader-content",
        OTEL_EXPORTER_OTLP_ENDPOINT=phoenix.url,
        OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT="true",
    )
    attributes = phoenix.spans("grader-content", 4)[1]["attributes"]
    assert "Grade the answer" in str(
        [value for key, value in attributes.items() if "llm.input_messages" in key]
    )
    assert "1.5" in str([value for key, value in attributes.items() if "llm.output_messages" in key])
