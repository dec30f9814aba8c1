"""Answers the program's model requests from the script."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

import msgspec

from agentlog.capture.models.interception import Outgoing, Replace, Respond, Verdict, Wait
from agentlog.capture.models.model_calls import ModelCall
from agentlog.replay import call_index, markers
from agentlog.replay.playback import stream_events, turns
from agentlog.replay.playback.player import Player
from agentlog.replay.script import ModelEntry
from agentlog.replay.shared_state import Divergence
from agentlog.wire.conversation import Problem
from agentlog.wire.loose import mapping, parsed

REDIRECTS = range(300, 400)

_EARLIER_FAILURE = b'{"error":{"message":"this attempt failed in the recorded run"}}'
# What makes each SDK try again.
_RETRY = {
    "content-type": "application/json",
    "x-should-retry": "true",
    "x-amzn-errortype": "ThrottlingException",
}
_RETRY_AT_ONCE = {"retry-after-ms": "1", "retry-after": "0"}
# Headers about the bytes as they were sent, which were since decompressed and redacted.
_OF_THE_BYTES = re.compile("content-(length|encoding|md5|digest)|x-amz-(crc32|checksum-.*)")


@dataclass(slots=True)
class Match:
    index: int
    entry: ModelEntry
    tries: int = 0


class ModelAnswers:
    def __init__(self, player: Player) -> None:
        self._player = player
        self._matches: WeakKeyDictionary[ModelCall, Match | None] = WeakKeyDictionary()

    def __call__(self, outgoing: Outgoing) -> Verdict:
        player = self._player
        if outgoing.call not in self._matches:
            self._matches[outgoing.call] = self._match(outgoing)
        if (match := self._matches[outgoing.call]) is None:
            return None
        if player.plan.live_from is not None and match.index >= player.plan.live_from:
            return self._go_live(match, outgoing)
        if match.tries:
            return self._attempt(match, outgoing)

        def blocking() -> Respond:
            if _was_cut_short(match.entry):
                time.sleep(match.entry.cancel_seconds)
            player.turns.wait(match.index, match.entry.after)
            return self._attempt(match, outgoing)

        async def awaiting() -> Respond:
            if _was_cut_short(match.entry):
                await turns.sleep(match.entry.cancel_seconds)
            await player.turns.wait_async(match.index, match.entry.after)
            return self._attempt(match, outgoing)

        return Wait(blocking, awaiting)

    def _match(self, outgoing: Outgoing) -> Match | None:
        """None for a new call once the program is live."""
        model = outgoing.call.model
        name = model.step.start.name
        keys = call_index.request_keys(model.form.name, name, outgoing.body)
        pair = markers.paired_request(self._player.script, model.form.name, outgoing.body)
        taken = self._player.take(keys, model.step, pair)
        if taken is not None:
            assert isinstance(taken[1], ModelEntry)
            return Match(taken[0], taken[1])
        if not self._player.is_live:
            reason = f"the program made a request to {name} that the recording does not hold"
            request = call_index.redacted_request(outgoing.body)
            self._player.stop(Divergence(reason=reason, kind="model", name=name, request=request))
        return None

    def _go_live(self, match: Match, outgoing: Outgoing) -> Replace | None:
        plan = self._player.plan
        if match.index != plan.live_from:
            return None
        self._player.shared.mark("live")
        if plan.live_body is None:
            return None
        body = _unredacted(
            plan.live_body, plan.script.request_of(match.entry), mapping(parsed(outgoing.body))
        )
        return Replace(msgspec.json.encode(body))

    def _attempt(self, match: Match, outgoing: Outgoing) -> Respond:
        entry = match.entry
        if entry.status in ("running", "incomplete") or _was_cut_short(entry) or not entry.attempts:
            self._stop_unanswered(match)
        attempts = [(at, each) for at, each in enumerate(entry.attempts) if each not in REDIRECTS]
        attempts = attempts or list(enumerate(entry.attempts))
        at, outcome = attempts[min(match.tries, len(attempts) - 1)]
        match.tries += 1
        is_last = match.tries >= len(attempts)
        if isinstance(outcome, str):
            failure = Problem(outcome, entry.message)
            if not (is_last and entry.streamed):
                return Respond(0, failure=failure)
            return Respond(200, _headers(entry, None), self._chunks(match, outgoing), failure)
        if not is_last:
            # Without a hint the SDK draws its jitter from `random`, as it must again to keep in step.
            headers = _RETRY | (_RETRY_AT_ONCE if at in entry.paced else {})
            # When every try fails, LiteLLM may raise the first one's error.
            is_like_last = outcome == attempts[-1][1] and outcome >= 400
            return Respond(
                outcome, headers, self._chunks(match, outgoing) if is_like_last else [_EARLIER_FAILURE]
            )
        chunks = self._chunks(match, outgoing)
        headers = _headers(entry, None if entry.is_left else chunks)
        if outcome >= 400 and outgoing.sdk is not None:
            headers["x-should-retry"] = "false"
        return Respond(outcome, headers, chunks, stall=self._stall(match) if entry.is_left else None)

    def _chunks(self, match: Match, outgoing: Outgoing) -> list[bytes]:
        entry, body = match.entry, _plain_body(match.entry.reply)
        if b"<redacted:" in body:
            self._player.shared.report("redacted", entry.label)
        if not entry.streamed:
            return [body] * bool(body)
        chunks = stream_events.chunks_of(entry, outgoing.url, outgoing.body)
        if chunks is None:
            reason = "the recording holds no events of this stream, since they could not be redacted"
            self._player.stop(Divergence(reason=reason, entry=match.index))
        return chunks

    def _stall(self, match: Match) -> Wait:
        async def awaiting() -> None:
            await turns.sleep(match.entry.cancel_seconds)
            self._stop_unanswered(match)

        return Wait(lambda: self._stop_unanswered(match), awaiting)

    def _stop_unanswered(self, match: Match) -> NoReturn:
        hows = {"cancelled": "was cancelled", "ok": "had a reply that was too long to keep"}
        how = hows.get(match.entry.status, "had not ended")
        reason = f"the recording holds no more of the reply: this call {how}"
        self._player.stop(Divergence(reason=reason, entry=match.index))


def _was_cut_short(entry: ModelEntry) -> bool:
    """The program gave up on it before any response."""
    return entry.status == "cancelled" and not entry.is_left and not entry.streamed


def _plain_body(reply: object) -> bytes:
    return b"" if reply is None else reply.encode() if type(reply) is str else msgspec.json.encode(reply)


def _headers(entry: ModelEntry, whole: list[bytes] | None) -> dict[str, str]:
    headers = {name: value for name, value in entry.headers.items() if not _OF_THE_BYTES.fullmatch(name)}
    if whole is not None and "content-length" in entry.headers:
        headers["content-length"] = str(sum(map(len, whole)))
    return headers


def _unredacted(edited: dict[str, Any], recorded: dict[str, Any], actual: dict[str, Any]) -> dict[str, Any]:
    """What the edit left alone is sent as the program has it now, with its secrets."""

    def restored(key: str, value: Any) -> Any:
        old, now = recorded.get(key), actual.get(key)
        if key in actual and value == old:
            return now
        if type(value) is list and type(old) is list and type(now) is list and len(old) == len(now):
            return [now[old.index(item)] if item in old else item for item in value]
        return value

    return {key: restored(key, value) for key, value in edited.items()}
