"""Spans carry what `why` needs, even where no value of the failure equals what a step returned."""

import pytest

from agentlog.views.why import why
from tests.otlp_receiver import receiving
from tests.trace_import.runs import laptop_beside
from tests.trace_import.traces import take

TOOLS = """
import agentlog

@agentlog.tool
def find(name):
    return None

@agentlog.tool
def count(name):
    return 7

@agentlog.tool
def currency(order):
    return "XTS-minor"

def rate(order):
    code = currency(order)
    api_key = "Zq7Lm2Xv9Rt4Yb8Nc3Kd"
    return {"EUR": 1.0}[code]
"""
ENDINGS = {
    "a lone None": ("count('y')\nuser = find('ada')\nuser.name", "find"),
    "a computed value": ("left = count('seats') - 7\n100 / left", "count"),
    "in the cause only": (
        "try:\n    rate('A-1')\nexcept KeyError as error:\n    raise ValueError('no invoice') from error",
        "currency",
    ),
}


def exported(project, ending, **variables):
    with receiving() as otlp:
        project.launch(TOOLS + ending, exits=1, OTEL_EXPORTER_OTLP_ENDPOINT=otlp.url, **variables)
    return b"".join(otlp.bodies)


@pytest.mark.parametrize(("ending", "source"), ENDINGS.values(), ids=ENDINGS)
def test_an_imported_run_has_the_cause_that_the_local_one_has(project, ending, source):
    sent = exported(project, ending)
    found = why(take(laptop_beside(project).store, sent))
    assert found == why(project.recording)
    assert source in [each["name"] for each in found["evidence"] if "came from here" in each["text"]]
    assert b"Zq7Lm2Xv9" not in sent


def test_with_content_off_a_causes_locals_stay_off_the_spans(project):
    off = {"OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "false"}
    sent = exported(project, ENDINGS["in the cause only"][0], **off)
    assert b"ValueError" in sent
    assert b"XTS-minor" not in sent
