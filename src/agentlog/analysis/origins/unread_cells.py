"""The origin of a table's cell that a library could not convert. Only the error's message holds it."""

from __future__ import annotations

import re

from agentlog.analysis import exchanges
from agentlog.analysis.errors import errors_in, leading_frame, unread_text
from agentlog.analysis.groups import Jobs
from agentlog.analysis.origins.links import QUOTED_TEXT, Origin
from agentlog.analysis.origins.sightings import Search, Sighting, path_text
from agentlog.analysis.origins.unheld import fields_read
from agentlog.journal.recording import Step
from agentlog.journal.records import Error
from agentlog.short_text import parsed
from agentlog.values import capture, plain
from agentlog.wire.loose import mapping

_LEAST_OTHERS = 2
_MOST_COMPARED = 50


def of_unread_cell(
    origins: list[Origin], error: Error, produced: Search, jobs: Jobs, during: range
) -> list[Origin]:
    central = [one for one in origins if one.is_central]
    text = next(filter(None, (unread_text(each.message) for each in errors_in(error))), None)
    if not text or any(one.is_as_given and one.value and type(one.value.data) is str for one in central):
        return []
    tools = (one.step for one in central if one.step.tag == "tool")
    found = [seen for tool in tools for seen in produced.within(tool, text) if seen.form == "equal"]
    if not found and (frame := leading_frame(error)) and frame is not error.frames[0]:
        # The table may have a row for each call of a job.
        cells = produced.find(text, during, lambda step: step.tag in ("tool", "llm"))
        cells = [seen for seen in cells if seen.form == "equal" and _is_a_column_of(frame.code, seen)]
        found = [seen for seen in cells if len(cells) == 1 and _is_unlike_its_column(seen, text, jobs)]
    return [
        Origin(QUOTED_TEXT, seen.step, "equal", path_text(seen.path), seen.excerpt(text), value=capture(text))
        for seen in found
    ]


def _is_a_column_of(code: str, cell: Sighting) -> bool:
    return len(cell.path) == 1 and cell.path[0] in fields_read(code)


def _is_unlike_its_column(cell: Sighting, text: str, jobs: Jobs) -> bool:
    """The other calls all gave numbers there, or texts of one other form."""
    calls = (step for step in jobs.by_name[cell.step.name][-_MOST_COMPARED:] if step is not cell.step)
    others = [item for step in calls if (item := _record(step).get(str(cell.path[0]))) is not None]
    forms = set(map(_form, others))
    return len(others) >= _LEAST_OTHERS and len(forms) == 1 and _form(text) not in forms


def _record(call: Step) -> dict[str, object]:
    data = exchanges.reply_as_data(call) if call.tag == "llm" else call.result and plain(call.result.data)
    return mapping(parsed(data))


def _form(item: object) -> str:
    is_a_number = type(item) in (int, float) or re.fullmatch(r"-?\d+(?:\.\d+)?", str(item))
    return "0" if is_a_number else re.sub(r"\d+", "0", re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", str(item)))
