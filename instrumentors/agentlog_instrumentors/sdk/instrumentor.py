"""What the two instrumentors patch."""

from __future__ import annotations

import functools
from typing import ClassVar

from agentlog_instrumentors.base import Instrumentor
from agentlog_instrumentors.patches import Patches

_CLIENT = {
    "SyncAPIClient.request": f"{__package__}.client:request",
    "AsyncAPIClient.request": f"{__package__}.client:async_request",
    "BaseClient._build_request": f"{__package__}.client:build_request",
}
# Current SDKs send through httpx2 and older ones through httpx. Never `Client.send`: openai notices a
# wrapper there and retries differently, and it would also see OAuth token exchanges.
TAPS = [
    Patches(
        f"{library}._client",
        {
            "Client._send_single_request": f"{__package__}.tap:send",
            "AsyncClient._send_single_request": f"{__package__}.tap:async_send",
        },
    )
    for library in ("httpx2", "httpx")
]
_tapped_for: set[str] = set()


class SdkInstrumentor(Instrumentor):
    sdk: ClassVar[str]

    def _attach(self) -> None:
        _patches(self.sdk).attach()

    def _detach(self) -> None:
        _patches(self.sdk).detach()
        _tapped_for.discard(self.sdk)
        if not _tapped_for:
            for patches in TAPS:
                patches.detach()

    def _diagnose(self) -> list[tuple[str, str]]:
        name, state = _patches(self.sdk).diagnose() or (self.sdk, "not installed")
        if state == "not installed":
            return [(name, state)]
        taps = filter(None, (patches.diagnose() for patches in TAPS))
        return [(name, state), *((f"{self.sdk} through {library}", found) for library, found in taps)]


@functools.cache
def _patches(sdk: str) -> Patches:
    def attach_taps() -> None:
        _tapped_for.add(sdk)
        for patches in TAPS:
            patches.attach()

    return Patches(f"{sdk}._base_client", _CLIENT, then=attach_taps)
