"""A model spends its whole allowance on reasoning, and its empty answer is saved as a release's notes."""

import openai
from chores import chores

from agentlog import tool

drafts = {}


@tool
def merged_changes(milestone):
    return ["Fix the crash on an empty basket", "Add export to PDF", "Drop the old sync protocol"]


@tool
def save_draft(milestone, notes):
    drafts["draft-88"] = notes
    return "draft-88"


@tool
def publish_release(draft):
    if not drafts[draft]:
        raise ValueError("422 Validation Failed")
    return "published"


def write_notes(milestone):
    response = openai.OpenAI().responses.create(
        model="notes-writer",
        input=f"Write release notes for: {merged_changes(milestone)}",
        reasoning={"effort": "high"},
        max_output_tokens=256,
    )
    return save_draft(milestone, response.output_text)


chores()
draft = write_notes("v5.3")
chores()
print(publish_release(draft))
