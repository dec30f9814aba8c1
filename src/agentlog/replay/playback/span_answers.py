"""Answers model requests from imported spans: matched by what they say, in the program's format."""

from __future__ import annotations

import functools

import msgspec

from agentlog.capture.models.interception import Outgoing
from agentlog.replay import call_index, markers
from agentlog.replay.playback.model_answers import Match, ModelAnswers
from agentlog.replay.script import ModelEntry
from agentlog.replay.shared_state import Divergence
from agentlog.replay.span_script import conversation
from agentlog.wire.formats import GEN_AI, read_reply, read_request
from agentlog.wire.loose import mapping, parsed
from agentlog.wire.stream_frames import AWS_CONTENT_TYPE

_CONTENT_TYPES = {
    "sse": "text/event-stream",
    "ndjson": "application/x-ndjson",
    "json-array": "application/json",
    "aws-eventstream": AWS_CONTENT_TYPE,
}


class SpanAnswers(ModelAnswers):
    def _match(self, outgoing: Outgoing) -> Match | None:
        player, model = self._player, outgoing.call.model
        name, prompt = model.step.start.name, read_request(model.form.name, outgoing.body)
        body = msgspec.json.encode({"messages": conversation(prompt, with_system=self._has_system)})
        # Some instrumentations name the model that answered, such as gpt-4o-2024-08-06 for gpt-4o.
        recorded = next((each for each in self._models if each == name or each.startswith(f"{name}-2")), name)
        keys = call_index.request_keys(GEN_AI.name, recorded, body)
        taken = player.take(keys, model.step, markers.paired_request(player.script, GEN_AI.name, body))
        if taken is not None:
            assert isinstance(taken[1], ModelEntry)
            return Match(taken[0], self._as_sent(taken[0], taken[1], outgoing))
        if not player.is_live:
            reason = f"the program made a request to {name} that the spans do not hold"
            request = call_index.redacted_request(body)
            player.stop(Divergence(reason=reason, kind="model", name=recorded, request=request))
        return None

    def _as_sent(self, index: int, entry: ModelEntry, outgoing: Outgoing) -> ModelEntry:
        form = outgoing.call.model.form
        entry = msgspec.structs.replace(entry, format=form.name, headers={"content-type": "application/json"})
        if entry.attempts != [200]:
            return entry
        if form.write_reply is None:
            reason = f"a reply of {form.name} cannot be made from spans; export the run as a bundle"
            self._player.stop(Divergence(reason=reason, entry=index))
        reply = read_reply(GEN_AI.name, msgspec.json.encode(entry.reply))
        reply.id, reply.model = reply.id or f"replayed-{entry.step}", reply.model or entry.name
        for number, call in enumerate(reply.tool_calls):
            call.id = call.id or f"call_{entry.step}_{number}"
        entry.reply = form.write_reply(reply)
        if stream := form.as_stream(outgoing.url, mapping(parsed(outgoing.body)), []):
            entry.streamed, entry.headers = True, {"content-type": _CONTENT_TYPES[stream[0]]}
        return entry

    @functools.cached_property
    def _models(self) -> list[str]:
        return sorted({entry.name for entry in self._player.script.calls if isinstance(entry, ModelEntry)})

    @functools.cached_property
    def _has_system(self) -> bool:
        """Instrumentations often leave the system prompt out."""
        return any(mapping(part).get("role") == "system" for part in self._player.script.parts)
