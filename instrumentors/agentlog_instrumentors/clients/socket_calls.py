"""The model calls on one WebSocket: a step for each request, which ends with its reply's last message."""

from __future__ import annotations

from collections import defaultdict, deque

from agentlog.capture import switch
from agentlog.capture.models import interception, open_replies
from agentlog.capture.models.interception import OtherRequest, Outgoing
from agentlog.capture.models.model_calls import ModelCall
from agentlog.capture.models.model_steps import model_in, split_fields
from agentlog.capture.models.received import Received
from agentlog.faults import contained
from agentlog.wire import routes, stream_frames
from agentlog.wire.loose import mapping, parsed, string
from agentlog_instrumentors.clients.provider_names import provider_of_request

SWITCHED_PROTOCOLS = 101


class SocketCalls:
    def __init__(self, found: routes.Found, url: str) -> None:
        assert found.form.socket is not None
        self._found, self._socket, self._url = found, found.form.socket, url
        self._open: defaultdict[str, deque[Received]] = defaultdict(deque)
        """By lane, oldest first."""
        self._last_other = b"{}"
        self._model: str | None = None

    def sending(self, body: bytes) -> Outgoing | None:
        """None for a message that asks for no reply by itself."""
        with contained("recording a request"):
            if switch.on and self._socket.is_request(mapping(parsed(body))):
                return Outgoing(self._begin(body), self._url, body)
            self._last_other = body
        for interceptor in interception.other_requests:
            interceptor(OtherRequest("SEND", self._url, {}, body, is_for_model=True))
        return None

    def await_reply(self, outgoing: Outgoing) -> None:
        with contained("recording a request"):
            self._await(outgoing.call, string(mapping(parsed(outgoing.body)).get(self._socket.lane)))

    def received(self, message: bytes) -> None:
        with contained("recording a response"):
            event = mapping(parsed(message))
            lane = string(event.get(self._socket.lane))
            if lane not in self._open and switch.on and self._socket.begins_reply(event):
                self._await(self._begin(self._last_other), lane)  # Such as the one after a steer.
            if waiting := self._open.get(lane):
                waiting[0].add(stream_frames.message_event(message))
                if self._socket.ends_reply(event):
                    reply = waiting.popleft()
                    if not waiting:
                        del self._open[lane]
                    reply.is_exhausted = True
                    reply.close()

    def closed(self, error: BaseException | None) -> None:
        lanes, self._open = self._open, defaultdict(deque)
        for waiting in list(lanes.values()):
            for reply in list(waiting):
                reply.close(error)

    def _begin(self, body: bytes) -> ModelCall:
        open_replies.end_collected()
        fields = split_fields(body)
        self._model = model_in(fields) or self._model
        call = ModelCall(self._found.form, self._model, provider_of_request(self._found, self._url, "", None))
        call.sending(self._url, body, fields)
        return call

    def _await(self, call: ModelCall, lane: str) -> None:
        reply = Received({})
        call.answered(SWITCHED_PROTOCOLS, reply)
        call.returned(None)
        self._open[lane].append(reply)
