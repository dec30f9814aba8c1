"""Puts off a child process's start-up until it has something to record.

Loading agentlog and OpenTelemetry takes many times as long as a short script. This module is outside the
package, and imports next to nothing until then. PYTEST_DONT_REWRITE
"""

import _thread
import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

LIBRARIES = frozenset(
    (
        "agentlog", "agentlog_exporters", "agentlog_instrumentors", "opentelemetry",
        "agents", "anthropic", "langchain_core", "litellm", "llama_index_instrumentation", "mcp", "openai",
        "autogen_core", "crewai", "pydantic_ai", "smolagents", "django", "flask", "starlette",
        "bottle", "falcon", "litestar", "quart", "sanic", "tornado.web", "werkzeug",
        "aiohttp", "httpx", "httpx2", "requests", "urllib3", "websockets",
        "botocore", "cohere", "dspy", "google.genai", "groq", "mistralai",
        # They print failures themselves, past the hooks that wake us.
        "IPython", "gevent", "logbook", "loguru", "structlog", "uvloop",
        # Its workers print their own tracebacks, and pass every hook by.
        "multiprocessing.popen_fork",
    )
)  # fmt: skip
OTHER_LIBRARIES_VARIABLE = "AGENTLOG_INSTRUMENTED"
SUPERVISED_VARIABLE = "AGENTLOG_SUPERVISED"
STACKS_SUFFIX = "-standby.stacks"
SETTING_PREFIXES = ("AGENTLOG", "OTEL_", "OPENINFERENCE_", "TRACELOOP_")
LOGGING_ERROR = 40


def begin(start: "Callable[[bool], None]") -> None:
    """`start` turns agentlog on, and is told whether the process is already ending."""
    if is_main_interpreter() and _is_installed("agentlog_instrumentors"):
        standby = Standby(start)
        if standby.is_needed_now():
            standby.wake()
        else:
            standby.watch()


def is_main_interpreter() -> bool:
    if sys.version_info >= (3, 12):
        return bool(vars(_thread)["_is_main_interpreter"]())
    try:
        interpreters = __import__("_xxsubinterpreters")
    except ImportError:
        return True
    return bool(interpreters.get_current() == interpreters.get_main())


class Standby:
    """An import finder and loader, and hooks for failures, each of which starts agentlog."""

    def __init__(self, start: "Callable[[bool], None]") -> None:
        self._start = start
        self._asleep = _thread.allocate_lock()
        self._path = list(sys.path)
        self._settings = _settings()
        self._libraries = LIBRARIES.union(os.environ.get(OTHER_LIBRARIES_VARIABLE, "").split(","))
        self._tool_modules = _tool_modules(os.environ.get("AGENTLOG_TOOLS", ""))
        self._unpatched = {"threading": self._watch_threads, "logging": self._watch_logging}
        self._loading: set[str] = set()
        self._supervised = os.environ.get(SUPERVISED_VARIABLE)

    def is_needed_now(self) -> bool:
        is_root = self._supervised and os.path.exists(os.path.join(self._supervised, "unclaimed"))
        is_worker = any(
            word == "--multiprocessing-fork" or "forkserver import" in word for word in sys.orig_argv
        )
        if is_root or is_worker or "AGENTLOG_REPLAY" in os.environ:
            return True
        return any(map(self._is_recorded, (*sys.modules, *_names_of_main())))

    def watch(self) -> None:
        sys.meta_path.insert(0, self)
        self._watch_hook(sys)
        atexit.register(self._at_exit)
        for name in self._unpatched.keys() & sys.modules.keys():
            self._unpatched.pop(name)(sys.modules[name])
        if self._supervised:
            _arm_stack_dumps(self._supervised)

    def wake(self, *, is_ending: bool = False) -> None:
        """Starts agentlog as it would have started with the process, whatever the program has changed."""
        if not self._asleep.acquire(blocking=False):
            return
        # A new list, since another thread may be going through the old one.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        # The script's folder is on the path by now, and a queue.py there is not the one that we need.
        programs_path, sys.path = sys.path, [*self._path, *sys.path]
        programs_settings = _settings()
        changed = {name for name, _ in programs_settings.items() ^ self._settings.items()}
        _set_variables(changed, self._settings)
        try:
            _start_quietly(self._start, is_ending)
        except Exception:
            pass  # agentlog does not work in this Python, whose output must be as it is untraced.
        finally:
            sys.path = programs_path
            _set_variables(changed, programs_settings)  # The stricter ones take effect here.

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        is_wanted = name in self._unpatched or self._is_recorded(name)
        # `importlib.util.find_spec` comes here too, and must get the real answer.
        if is_wanted and name not in self._loading and _is_importing() and _is_installed(name, path):
            module_spec: Any = type(sys.__spec__)
            return module_spec(name, self)
        return None

    def create_module(self, spec: "Any") -> "Any":
        """Not done in `find_spec`: start-up may import this very module, and Python would run it twice."""
        self._loading.add(spec.name)
        if self._is_recorded(spec.name):
            self.wake()
        __import__(spec.name)
        module = sys.modules[spec.name]
        spec.loader_state = module.__spec__
        if patch := self._unpatched.pop(spec.name, None):
            patch(module)
        return module

    def exec_module(self, module: "Any") -> None:
        module.__spec__ = module.__spec__.loader_state

    def _is_recorded(self, module: str) -> bool:
        return module in self._libraries or any(_matches(module, glob) for glob in self._tool_modules)

    def _watch_hook(self, owner: "Any") -> None:
        previous = owner.excepthook

        def excepthook(*failure: object) -> None:
            hook = previous
            if not self._asleep.locked():
                # Start-up wraps the hook that it finds. A hook of the program's may be what called us.
                outermost, owner.excepthook = owner.excepthook, previous
                self.wake(is_ending=owner is sys and not sys.flags.inspect)
                hook = owner.excepthook
                if outermost is not excepthook:
                    owner.excepthook = outermost
            hook(*failure)

        owner.excepthook = excepthook

    def _watch_threads(self, threading: "Any") -> None:
        self._watch_hook(threading)

    def _watch_logging(self, logging: "Any") -> None:
        """asyncio reports the failures of tasks this way too."""
        is_allowed = logging.Filterer.filter

        def wake_for_errors(logger: object, record: "Any") -> object:
            if (record.levelno or 0) >= LOGGING_ERROR:
                self.wake()
            return is_allowed(logger, record)

        logging.Logger.filter = wake_for_errors

    def _at_exit(self) -> None:
        """rich, typer and others replace `sys.excepthook`, but Python leaves the exception here."""
        if self._asleep.locked():
            return
        top = getattr(sys, "last_traceback", None)
        if top and top.tb_frame.f_code.co_name in ("<module>", "_run_module_as_main"):
            self.wake(is_ending=True)
            if lifecycle := sys.modules.get("agentlog.capture.lifecycle"):
                lifecycle.close()  # It is too late for its own exit handler.


def _start_quietly(start: "Callable[[bool], None]", is_ending: bool) -> None:
    import warnings

    # Not `catch_warnings`, which would also undo the filters that libraries add as we import them.
    warnings.filterwarnings("ignore", message="(?#agentlog)")
    ours = warnings.filters[0]
    try:
        start(is_ending)
    finally:
        vars(warnings)["filters"].remove(ours)


def _settings() -> dict[str, str]:
    return {name: os.environ[name] for name in os.environ if name.startswith(SETTING_PREFIXES)}


def _set_variables(names: set[str], values: dict[str, str]) -> None:
    for name in names:
        if name in values:
            os.environ[name] = values[name]
        else:
            os.environ.pop(name, None)


def _is_importing() -> bool:
    caller = sys._getframe(2).f_back
    return caller is not None and caller.f_code.co_name == "_find_and_load_unlocked"


def _is_installed(module: str, path: "Any" = None) -> bool:
    finders = (each for each in sys.meta_path if not isinstance(each, Standby) and hasattr(each, "find_spec"))
    return any(finder.find_spec(module, path) for finder in finders)


def _tool_modules(patterns: str) -> list[str]:
    """The word before each colon of AGENTLOG_TOOLS."""
    spaced = patterns.translate(str.maketrans(",;|\"'", "     ")).replace("/", ".")
    words = [word for part in spaced.split(":")[:-1] for word in part.split()[-1:]]
    return [word.lstrip(".[").removesuffix(".py") for word in words]


def _names_of_main() -> list[str]:
    """A pattern may name the main script by any end of its path."""
    is_module = sys.argv[:1] == ["-m"]
    main = sys.orig_argv[-len(sys.argv)].removeprefix("-m") if is_module else "".join(sys.argv[:1])
    try:
        parts = os.path.abspath(main).removesuffix(".py").replace(os.sep, ".").split(".")
    except OSError:  # The working directory is gone.
        return []
    names = [".".join(parts[start:]) for start in range(len(parts))]
    return [*names, *(f"{name}.__main__" for name in names)]


def _matches(module: str, glob: str) -> bool:
    """Errs towards yes, since `fnmatch` is slow to import: only what precedes a wildcard is compared."""
    fixed = glob.replace("?", "*").replace("[", "*").partition("*")[0]
    return module == glob if fixed == glob else module.startswith(fixed)


def _arm_stack_dumps(folder: str) -> None:
    """So that `agentlog run` finds this process if it hangs, and its stacks if it is killed."""
    import faulthandler
    import fcntl

    signal, pid = sys.modules["_signal"], os.getpid()
    path = os.path.join(folder, f"{pid}{STACKS_SUFFIX}")
    try:
        file = os.open(path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return
    for number in (signal.SIGURG, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_DFL:
            # See capture/stack_file.py for why SIGTERM reads one thread.
            is_a_dump = number == signal.SIGURG
            faulthandler.register(number, file, all_threads=is_a_dump, chain=not is_a_dump)
    if not faulthandler.is_enabled():
        faulthandler.enable(file)

    @atexit.register
    def discard() -> None:
        if os.getpid() == pid and os.access(path, os.W_OK):
            os.unlink(path)
