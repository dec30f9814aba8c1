"""What is patched for either SDK."""

from __future__ import annotations

from agentlog_instrumentors.integration import Diagnosis, Integration
from agentlog_instrumentors.patches import Patches

_CLIENT = {
    "SyncAPIClient.request": f"{__package__}.sdk_requests:request",
    "AsyncAPIClient.request": f"{__package__}.sdk_requests:async_request",
    "BaseClient._build_request": f"{__package__}.sdk_requests:build_request",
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


class Sdk(Integration):
    def __init__(self, package: str) -> None:
        self._package = package
        self._patches = Patches(f"{package}._base_client", _CLIENT, then=self._attach_taps)

    def diagnose(self) -> Diagnosis:
        if (own := self._patches.diagnose()) is None:
            return [(self._package, "not installed")]
        taps = filter(None, (patches.diagnose() for patches in TAPS))
        return [own, *((f"{self._package} through {library}", found) for library, found in taps)]

    def _attach(self) -> None:
        self._patches.attach()

    def _detach(self) -> None:
        self._patches.detach()
        _tapped_for.discard(self._package)
        if not _tapped_for:
            for patches in TAPS:
                patches.detach()

    def _attach_taps(self) -> None:
        _tapped_for.add(self._package)
        for patches in TAPS:
            patches.attach()
