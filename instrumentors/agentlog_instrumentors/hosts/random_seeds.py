"""Records the seeds that the program gives `random` and NumPy."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import wrapt

from agentlog.capture import sessions, sources
from agentlog.faults import contained
from agentlog.journal.records import Fact
from agentlog.values import describe
from agentlog_instrumentors.integration import Diagnosis, Integration

SEEDERS = {"random": ("seed",), "numpy.random": ("seed", "default_rng")}
MAX_SEEDS = 100
"""For each process, since a program may seed in a loop."""


class Seeds(Integration):
    _count = 0

    def _attach(self) -> None:
        for module in SEEDERS:
            wrapt.register_post_import_hook(self._patch, module)

    def _detach(self) -> None:
        for module in filter(None, map(sys.modules.get, SEEDERS)):
            for name in SEEDERS[module.__name__]:
                if original := getattr(getattr(module, name), "_agentlog_original", None):
                    setattr(module, name, original)

    def diagnose(self) -> Diagnosis:
        return [("seeds", "recorded for random and numpy.random")]

    def _patch(self, module: ModuleType) -> None:
        with contained(f"patching {module.__name__}"):
            for name in SEEDERS[module.__name__] if self.is_attached else ():
                if not hasattr(original := getattr(module, name), "_agentlog_original"):
                    setattr(module, name, self._noting(original, module.__name__, name))

    def _noting(self, original: Callable[..., Any], module: str, name: str) -> Callable[..., Any]:
        @functools.wraps(original)
        def seeder(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            seed = args[0] if args else kwargs.get("seed", kwargs.get("a"))
            if seed is not None and self.is_attached and self._count < MAX_SEEDS:
                with contained("recording a seed"):
                    if sources.locate(sys._getframe(1).f_code.co_filename)[1]:
                        self._count += 1
                        described = describe(seed)
                        value = {"call": f"{module}.{name}", "seed": described.get("v", described)}
                        sessions.current().write(Fact(name="seed", value=value))
            return result

        # Pickle finds it by these, as `Pool(initializer=random.seed)` needs.
        seeder.__module__, seeder.__qualname__ = module, name
        vars(seeder)["_agentlog_original"] = original
        return seeder
