"""What a run began with that a replay must set up again. No variable's value is kept, but for paths."""

from __future__ import annotations

import base64
import contextlib
import re
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import msgspec
import wrapt

from agentlog import checkouts, settings
from agentlog.capture import lifecycle
from agentlog.capture.startup import launcher, standard_input
from agentlog.capture.state import recorder
from agentlog.faults import contained
from agentlog.journal.records import Conditions
from agentlog.originals import os
from agentlog.values import redact_text
from agentlog.values.redaction import RULES_VERSION

KEY_VARIABLE = re.compile(
    r"([A-Z0-9_]+_)?(API_KEY|AUTH_TOKEN|AD_TOKEN)|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|BEARER_TOKEN_BEDROCK)"
)
ADDRESS_VARIABLES = (
    "OPENAI_BASE_URL", "OPENAI_API_BASE", "AZURE_OPENAI_ENDPOINT", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE",
    "ANTHROPIC_BEDROCK_BASE_URL",
)  # fmt: skip
# Shells, terminals, CI and tools set these, and a program seldom depends on them.
_AMBIENT_VARIABLE = re.compile(
    r"_.*|(OLD)?PWD|SHLVL|PATH|HOME|HOSTNAME|USER|LOGNAME|SHELL|MAIL|LANG(UAGE)?|TMPDIR|DISPLAY|EDITOR|VISUAL|CI"
    r"|.*PAGER|LINES|COLUMNS|PS\d|STY|WINDOWID|Image(OS|Version)|(HTTPS?|NO|ALL)_PROXY|(https?|no|all)_proxy"
    r"|(AGENTLOG|PYTHON|COLOR|TERM|TMUX|LESS|VIRTUAL_ENV|CLAUDECODE).*"
    r"|(OTEL|PYTEST|COV|LC|LS|SSH|SSL|XDG|DBUS|XPC|BASH|ZSH|ITERM|VSCODE|CONDA|UV|PIP|POETRY|PYENV|NVM|GIT|GITHUB"
    r"|RUNNER|ACTIONS|CI|GITLAB|KUBERNETES|CLAUDE_CODE)_.*|.*_(SERVICE_(HOST|PORT).*|PORT_\d+_TCP.*)",
    re.DOTALL,
)
MAX_VARIABLES = 200
GENERATORS = ("random", "numpy.random")

_TWISTER = struct.Struct("<625I")


def record() -> None:
    """For a run's root process, once its journal is open."""
    if (
        recorder.state.journal is None
        or not lifecycle.own_session().info.root
        or settings.current().shapes_only
    ):
        return
    with contained("recording the conditions of the run"):
        within, outside = _python_path()
        found = Conditions(
            home=home_of(recorder.state.journal.launch),
            variables=sorted(filter(_is_for_models, os.environ)),
            redact=list(map(redact_text, settings.current().redact)),
            path=within,
            outside=outside,
            others=_other_variables(),
        )
        lifecycle.record_fact("conditions", msgspec.to_builtins(found) | {"redaction": RULES_VERSION})
        standard_input.follow()
        for name in GENERATORS:
            wrapt.register_post_import_hook(_record_generator, name)


def home_of(folder: Path) -> str:
    """Differs for a copy of the run's folder, wherever that is put."""
    try:
        status = folder.stat()
    except OSError:
        return ""
    return f"{status.st_ino:x}-{status.st_uid:x}-{zlib.crc32(os.fsencode(folder.resolve())):x}"


def set_state(module: ModuleType, state: str) -> None:
    words = _TWISTER.unpack(base64.b64decode(state))
    if module.__name__ == "random":
        module.setstate((3, words, None))
    else:
        module.set_state(("MT19937", words[:-1], words[-1]))


def words_of(module: ModuleType) -> Sequence[int]:
    """The generator's state. Empty if it is no Mersenne Twister."""
    if module.__name__ == "random":
        words: Sequence[int] = module.getstate()[1]
        return words
    state = module.get_state(legacy=False)
    is_twister = state["bit_generator"] == "MT19937"
    return [*state["state"]["key"].tolist(), state["state"]["pos"]] if is_twister else []


def encoded(words: Sequence[int]) -> str:
    return base64.b64encode(_TWISTER.pack(*words)).decode()


def _record_generator(module: ModuleType) -> None:
    """Only reads the state, so the run draws what it would have drawn."""

    def note_if_unused() -> None:
        if lifecycle.own_session().info.root and words_of(module) == first:
            lifecycle.record_fact("generator unused", module.__name__)

    with contained(f"reading the state of {module.__name__}"):
        if lifecycle.own_session().info.root and (first := words_of(module)):
            lifecycle.record_fact("generator", {"module": module.__name__, "state": encoded(first)})
            recorder.state.before_close.append(note_if_unused)


def _is_for_models(name: str) -> bool:
    return name in ADDRESS_VARIABLES or KEY_VARIABLE.fullmatch(name) is not None


def _other_variables() -> list[str]:
    names = (name for name in os.environ if not (_is_for_models(name) or _AMBIENT_VARIABLE.fullmatch(name)))
    return [redact_text(name) for name in sorted(names)[:MAX_VARIABLES] if name.isidentifier()]


def _python_path() -> tuple[list[str], list[str]]:
    """Its folders within the project, and the others."""
    within: list[str] = []
    outside: list[str] = []
    with contextlib.suppress(OSError):  # The working directory is gone.
        project = checkouts.project_of(Path(os.getcwd()))
        for entry in map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))):
            if "site-packages" in entry or entry == launcher.HOOK_FOLDER:
                continue
            if Path(entry).is_relative_to(project):
                within.append(redact_text(os.path.relpath(entry)))
            else:
                outside.append(redact_text(entry))
    return within, outside
