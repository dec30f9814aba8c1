"""An `llm_call` whose history is larger than any other value of a step may be."""

import pytest

from agentlog.analysis.conversations import Conversations
from agentlog.views.comparison.diff import diff
from agentlog.views.model_call import model_call
from agentlog.views.why import why

AGENT = """
    import os, agentlog

    @agentlog.tool
    def read(page):
        return f"Page {page} says pay {os.environ['AMOUNT']}."

    filler = "lorem ipsum " * 80_000
    history = [{"role": "user", "content": filler} for _ in range(int(os.environ["MEGABYTES"]))]
    for page in range(3):
        with agentlog.llm_call("m", history) as call:
            call["response"] = f"read({page})"
        history += [{"role": "assistant", "content": f"read({page})"}]
        history += [{"role": "user", "content": read(page)}]
"""


def test_a_history_of_4_mb_is_recorded_whole(project):
    project.launch(AGENT, MEGABYTES="4", AMOUNT="10")
    talks = Conversations(project.steps)

    assert talks.prompt(talks.calls[-1]).messages[-1].text == "Page 1 says pay 10."
    assert why(project.recording)["step"] is None


@pytest.mark.slow
def test_a_history_that_was_cut_is_neither_blamed_nor_called_unchanged(project):
    project.launch(AGENT, MEGABYTES="35", AMOUNT="10")
    before = project.recording
    project.launch(AGENT, MEGABYTES="35", AMOUNT="99")
    after = project.recording

    assert why(after)["step"] is None
    assert "changes" not in model_call(after.steps[2], after)
    assert diff(before, after)["counts"]["not_compared"] == 3
