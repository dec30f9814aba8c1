"""A page that is too small for its run says each thing once."""

import pytest

from agentlog.analysis.investigation import Investigation
from agentlog.views.context.error_lines import error_line
from agentlog.views.context.plan import render_context
from tests.model_server import Fail
from tests.views.recordings import lines_of
from tests.views.test_application_shapes import crash

BUSY = """
    for n in range(40):
        agentlog.tool(len)("ab" * n)
"""


def tight_lines(project, program, *turns):
    crash(project, BUSY + program, *turns)
    return lines_of(render_context(project.recording, 500))


@pytest.mark.parametrize(("first", "has_a_line"), [("pass", False), ("name = name.strip()", True)])
def test_a_failed_tool_has_a_line_only_if_its_frame_lacks_an_argument(project, first, has_a_line):
    program = f"""
    @agentlog.tool
    def push(name):
        {first}
        return dict(main=1)[name]

    push(" bugfix")
    """
    lines = tight_lines(project, program)
    assert lines[0]["at"].endswith(" push")
    assert any(line.get("tool") == "push" for line in lines) == has_a_line
    assert any(line.get("tool") == "push" for line in lines_of(render_context(project.recording, 2000)))


def test_the_message_of_a_caught_error_is_printed_once(project):
    program = """
    try:
        text = ask("Sum it up.")
    except openai.APIError:
        text = None
    text.choices
    """
    lines = tight_lines(project, program, Fail(400, "No capacity is free."))
    assert {"error", "llm"} == {line["tag"] for line in lines if line["step"] == 41}
    assert str(lines).count("No capacity is free.") == 1


def test_a_replys_envelope_is_left_out_of_the_locals(project):
    program = """
    def main():
        reply = ask("Which queue?")
        queue = reply.choices[0].message.content
        dict(billing=1)[queue]

    main()
    """
    crash(project, program, "shipping")
    case = Investigation(project.recording)
    small, large = (error_line(case.incident, case.recording.session, room) for room in (160, 480))
    assert ([*small["locals"]], [*large["locals"]]) == (["queue"], ["queue", "reply"])
