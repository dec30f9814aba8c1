"""The hooks for one library. Each instrumentor class wraps one entry of `catalog.INTEGRATIONS`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

from agentlog_instrumentors.patches import Patches

Diagnosis = list[tuple[str, str]]


class Integration(ABC):
    """Hooks in when the program imports the library, so it requires none and never imports one."""

    is_attached = False

    def attach(self) -> None:
        if not self.is_attached:
            self.is_attached = True
            self._attach()

    def detach(self) -> None:
        if self.is_attached:
            self.is_attached = False
            self._detach()

    @abstractmethod
    def diagnose(self) -> Diagnosis:
        """For `agentlog doctor`, which may import the library: each thing patched or not, and its state."""

    @abstractmethod
    def _attach(self) -> None: ...

    @abstractmethod
    def _detach(self) -> None: ...


class Patching(Integration):
    """`targets` goes by module, from "Class.method" to "module:wrapper" within this package."""

    def __init__(self, targets: Mapping[str, Mapping[str, str]]) -> None:
        self._patches = [
            Patches(module, {target: f"{__package__}.{wrapper}" for target, wrapper in wrappers.items()})
            for module, wrappers in targets.items()
        ]

    def diagnose(self) -> Diagnosis:
        return list(dict.fromkeys(filter(None, (patches.diagnose() for patches in self._patches))))

    def _attach(self) -> None:
        for patches in self._patches:
            patches.attach()

    def _detach(self) -> None:
        for patches in self._patches:
            patches.detach()


def installed_as(distribution: str) -> str | None:
    """Its name and version."""
    from importlib import metadata

    try:
        return f"{distribution} {metadata.version(distribution)}"
    except metadata.PackageNotFoundError:
        return None


def diagnose_unimported(distribution: str) -> Diagnosis:
    """Importing such a library takes seconds, and makes LiteLLM fetch its prices."""
    name = installed_as(distribution)
    return [(name, "patched when imported") if name else (distribution, "not installed")]
