"""The routes that add and remove notes."""

import time

from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.route_results import Refusal
from agentlog.dashboard.routes import Input, Routes
from agentlog.journal.records import Fact
from agentlog.replay.fork.fork_session import writing
from agentlog.views.lineage import REMOVED_NOTE, ancestry
from agentlog.views.listing import Row

routes = Routes()


class NoteBody(Input):
    notes: str


@routes.add("POST", "/runs/{id}/remove-note")
def remove_note(cache: RunCache, id: str, body: NoteBody) -> Row:
    """Takes the note with this text off a run. Its journal, which only grows, still holds the text."""
    launch, info = cache.find(id)
    if body.notes not in _notes_of(cache, info.id)["notes"]:
        raise Refusal(404, f"{info.id} has no such note")
    with writing(launch, info) as writer:
        writer.write(Fact(name=REMOVED_NOTE, value={"at": time.time_ns(), "text": body.notes}))
    return _notes_of(cache, info.id)


def _notes_of(cache: RunCache, session_id: str) -> Row:
    return {"id": session_id, **ancestry(cache.run(session_id).recording.session)}
