"""The routes that add and remove notes, and set a fork's expectation."""

import time

from agentlog.dashboard.cache import RunCache
from agentlog.dashboard.route_results import Refusal
from agentlog.dashboard.routes import Input, Routes
from agentlog.journal.records import Fact
from agentlog.replay.fork.fork_session import add_note, set_expectation, writing
from agentlog.views.lineage import REMOVED_NOTE, ancestry
from agentlog.views.listing import Row

routes = Routes()


class ExpectationBody(Input):
    expected_output: str


class NoteBody(Input):
    notes: str


@routes.add("POST", "/runs/{id}/note")
def note(cache: RunCache, id: str, body: NoteBody) -> Row:
    """Adds a note to a run. Earlier notes stay."""
    session_id = cache.find(id)[1].id
    add_note(cache.store, session_id, body.notes)
    return _notes_of(cache, session_id)


@routes.add("POST", "/runs/{id}/expectation")
def expect(cache: RunCache, id: str, body: ExpectationBody) -> Row:
    """Replaces the text that a fork's reply should contain, for every later comparison."""
    session_id = cache.find(id)[1].id
    set_expectation(cache.store, session_id, body.expected_output)
    return _notes_of(cache, session_id)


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
