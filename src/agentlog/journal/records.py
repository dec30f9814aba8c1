"""The journal's record types. A field may be added with a default; anything else is a new format."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Raw, Struct

from agentlog.values import Descriptor, Value

FORMAT = 2

Tag = Literal["error", "tool", "llm", "log", "vars", "span"]
Outcome = Literal["ok", "error", "cancelled"]
Run = tuple[int, int]
"""The id of a part, and how many parts end with it when `after` is followed back."""

NOTHING = Raw(b"null")
CUT_OUTPUT = "\n…[cut; {} characters in all]…\n"
"""Stands in a step's `stdout` or `stderr` for the middle of a long output."""


class Data(Struct, omit_defaults=True, kw_only=True, gc=False):
    """Never part of a cycle, so the collector need not walk the million that a reader may hold."""


class Record(Data, tag_field="r"):
    pass


class SessionRecord(Record, kw_only=True):
    s: str = ""
    """The id of its session, which the writer fills in. It comes first, so it is found without decoding."""


class Git(Data, kw_only=True):
    commit: str | None = None
    branch: str | None = None
    dirty: bool = False
    diff: str = ""
    diff_cut: bool = False


class Fork(Data, kw_only=True):
    """The model call that a session resent, and the expected reply."""

    session: str
    step: int
    span: str
    notes: str = ""
    expected_output: str | None = None
    continued: bool = False
    """The program continued from that call. Otherwise the session holds the one call alone."""
    samples: int = 0
    """How often the original and the edited request were each to be sent; a step's `arm` says which."""


class Session(Data, kw_only=True):
    id: str
    started: int
    process: str
    """Names the lock that the owning process holds while it lives."""
    pid: int
    root: bool = False
    parent: str | None = None
    parent_span: str | None = None
    """The step that was running when this session was opened."""
    is_request: bool = False
    """One request to a web app."""
    is_test: bool = False
    """One test, or the collection of a file of them; `task` is the node id."""
    uses: list[str] = []
    """Earlier sessions that are read with this one, such as that of a fixture which tests share."""
    agent: str | None = None
    task: str | None = None
    command: list[str] = []
    cwd: str | None = None
    folder: str | None = None
    """Where `cwd` is within its git checkout; "." at the top."""
    python: str | None = None
    git: Git | None = None
    tool_patterns: list[str] = []
    shapes_only: bool = False
    fork: Fork | None = None
    replay_of: str | None = None
    """The session whose recording answered this one's calls."""
    imported: str | None = None
    """Set if it was recorded elsewhere: its id there, or a digest of one that is not of our form."""
    missing_steps: int = 0
    """Of an imported session: how many step numbers lack a span."""
    attempt: int = 0
    """Of a test or task that was run again: how many tries came before this one."""
    thread: str | None = None
    """A framework's id for a conversation that other runs may resume."""


class Conditions(Data, kw_only=True):
    """The value of a root session's fact "conditions"."""

    home: str = ""
    """Tells the run's folder from a copy of it."""
    variables: list[str] = []
    """The names of the variables for models' keys and addresses that were set."""
    redact: list[str] = []
    path: list[str] = []
    """What PYTHONPATH named within the project, from the working directory."""
    outside: list[str] = []
    """The rest of PYTHONPATH, without environments' own folders."""
    others: list[str] = []
    """The names of the other variables that were set, without those of shells, CI and tools."""


class Header(Record, tag="header", kw_only=True):
    format: int


class Opened(SessionRecord, tag="session", kw_only=True):
    """Comes before a session's first record in each segment."""

    info: Session
    nth: int = 0
    """How many earlier segments this writer has put the session in."""


class Part(Record, tag="part", kw_only=True):
    """One message, tool definition or long field of a request. A segment's sessions share them."""

    id: int
    after: int = 0
    data: Raw = NOTHING
    same: int = 0
    """An earlier part that holds this one's data."""


class StepRecord(SessionRecord, kw_only=True):
    step: int
    tag: Tag
    name: str
    trace: str
    span: str
    at: int
    """When the step started, in nanoseconds since the epoch."""
    parent: str | None = None
    args: dict[str, Value] | None = None
    fields: dict[str, Any] | None = None
    """Redacted plain facts, such as another instrumentation's attributes."""


class Start(StepRecord, tag="start", kw_only=True):
    lane: int = 0
    """Names the thread or task that began it, in the same way in each run of the program."""


class Request(SessionRecord, tag="request", kw_only=True):
    """What a model call sent. A key of `lists` or `parts` stands in `body` as null, to keep its place."""

    span: str
    format: str
    url: str | None = None
    body: dict[str, Raw] = {}
    lists: dict[str, list[Run]] = {}
    parts: dict[str, int] = {}
    via: list[str] = []
    """The program's own functions that the call was made in, the innermost first."""


class Usage(Data, kw_only=True):
    """Token counts; None is unknown. `input` includes both cache counts, and `output` the reasoning."""

    input: int | None = None
    output: int | None = None
    cache_read: int | None = None
    cache_write: int | None = None
    reasoning: int | None = None


class Answer(Data, kw_only=True):
    """How a model call went. The step's name is the model that was asked for."""

    format: str
    provider: str | None = None
    model: str | None = None
    id: str | None = None
    finish: list[str] = []
    usage: Usage | None = None
    out: Descriptor | None = None
    """The reply's text, described."""
    tool_calls: list[dict[str, Any]] = []
    """Each has `id`, `name` and described `args`."""
    attempts: list[int | str] = []
    """The HTTP status, or else the exception's type, of each try."""
    paced: list[int] = []
    """The tries, from 0, whose response said when to try again."""
    held_ms: float = 0
    """How long it was paused. This is not part of its duration."""
    first_chunk_ms: float | None = None
    deltas: list[int] = []
    """In format 1, which has no `events`: the length of each piece that a stream's text came in."""
    events: Raw = NOTHING
    """A stream's own events, redacted across them, as `wire.streams.Packed`."""
    headers: dict[str, str] = {}
    streamed: bool = False
    is_left: bool = False
    """The program stopped reading before the reply's end."""
    pins: dict[str, Any] = {}
    """With `model`, what would reproduce the reply: seed, temperature, top_p, top_k and fingerprint."""
    unread: list[str] = []
    """Events of a stream that were not JSON, redacted."""
    body: Raw = NOTHING
    """The redacted reply, a stream assembled into its plain form; a JSON string if it could not be parsed."""


class Raised(Data, kw_only=True):
    """A wrapped tool's exception, as far as a replay needs it."""

    classes: list[str]
    """Its class and that one's bases, each as "module:name"."""
    args: list[Value] = []
    state: dict[str, Value] = {}
    members: list[Raised] = []
    cause: Raised | None = None


class FunctionEnd(Data, kw_only=True):
    """How a tool's own code ended, before its framework reworded that."""

    status: Outcome
    result: Value | None = None
    """Left out where the step has the same result."""
    raised: Raised | None = None


class End(StepRecord, tag="end", kw_only=True):
    """Names its step again, unless the same segment has its start. Readers then fill in these fields."""

    step: int = 0
    tag: Tag = "span"
    name: str = ""
    trace: str = ""
    at: int = 0
    ended: int
    status: Outcome
    failure: str | None = None
    result: Value | None = None
    returned: Value | None = None
    """What a generator returned; its result is the list of what it yielded."""
    raised: Raised | None = None
    function: FunctionEnd | None = None
    stdout: str = ""
    stderr: str = ""
    answer: Answer | None = None
    told: int = 0
    """When the program's listeners were notified of it, if it had any."""
    other_spans: tuple[str, ...] = ()
    """Of a tool: other libraries' spans for the same call. A server's step may name one as its parent."""


class Progress(SessionRecord, tag="progress", kw_only=True):
    """What a step has put out, while it has no end."""

    span: str
    stdout: str = ""
    stderr: str = ""
    text: str = ""
    """Of a model's streamed reply."""


WORKING_DIRECTORY = "os.getcwd()"
"""Stands for it among the variables that a tool changes."""
ENVIRONMENT = "os.environ"
"""In a flow, it stands for a value that the process was started with."""


class Flow(Data, kw_only=True):
    """The calls that a value comes from, by their names in the source, the nearest first."""

    results: list[str] = []
    """It may be just what one of these returned."""
    inputs: list[str] = []
    """It is a part of what these returned, or was computed from it."""
    near: list[str] = []
    """These may have a part in it."""
    unread: list[str] = []
    """Calls whose own sources are not listed. "?" stands for any source at all."""


class Frame(Data, kw_only=True):
    file: str
    line: int
    function: str
    code: str = ""
    own: bool = False
    """The program's code, not a library's."""
    values: dict[str, Value] = {}
    """What the statement being run mentions, by its source text."""
    beside: int = 0
    """How many of those, counted from the end, the expression that failed does not read."""
    locals: dict[str, Value] = {}
    locals_left_out: int = 0
    flows: dict[str, Flow] = {}
    """By the keys of `values` and `locals`, and under "" for the statement itself."""
    span: list[int] = []
    """Of the program's expression that failed: its first line and column, and its last. As in `ast`."""
    waited: bool = False
    """It was in another task or thread, and was described once the exception had reached it."""


class Error(Data, kw_only=True):
    type: str
    message: str = ""
    frames: list[Frame] = []
    """Innermost first."""
    frames_left_out: int = 0
    cause: Error | None = None
    implicit_cause: bool = False
    """The cause was being handled at the time, and was not named by `raise ... from`."""
    replaces_cause: bool = False
    """Even so, the source shows that the program raised it for that cause."""
    members: list[Error] = []
    members_left_out: int = 0
    candidates: list[str] = []
    """For a missing attribute or name, those that existed and are spelt most like it."""
    parameters: list[str] | None = None
    """For a call whose arguments did not fit, those of the function. An optional one ends in "="."""


class Failure(SessionRecord, tag="failure", kw_only=True):
    """One exception, written when first seen. Each step that it ends names its id."""

    id: str
    span: str
    at: int
    error: Error
    like: str | None = None
    """Set on a frequent repeat, stored without values: the failure whose outline and `at` it copies."""


class Notice(SessionRecord, tag="notice", kw_only=True):
    """Something about agentlog itself that the reader should know."""

    text: str
    count: int = 1


COMMAND_FACT = "command"
"""Replaces the session's command, once more of its words are known to be secrets."""


class Fact(SessionRecord, tag="fact", kw_only=True):
    """Something learned about the session after it opened."""

    name: str
    value: Any = None


class Closed(SessionRecord, tag="closed", kw_only=True):
    at: int
    exit_code: int | None = None
    signal: str | None = None
    timeout: float | None = None
    """The limit in seconds, when the supervisor stopped the program for passing it."""
    http_status: int | None = None
    """What a web request was answered with."""
    may_have_children: bool = False

    @property
    def was_stopped(self) -> bool:
        """From outside: by a signal, or at its time limit."""
        return bool(self.signal or self.timeout)


class Input(SessionRecord, tag="input", kw_only=True):
    """What a session was given: a web request, or the program's standard input."""

    protocol: Literal["asgi", "wsgi", "aiohttp", "tornado", "stdin"]
    app: str | None = None
    """The application, as "module:name"."""
    folder: str | None = None
    """Where that module is imported from."""
    is_served: bool = False
    """The process is a server, and not a script with a test client."""
    method: str | None = None
    scheme: str = "http"
    root_path: str = ""
    """Where the app is mounted."""
    url: str | None = None
    """The path and the query."""
    headers: list[tuple[str, str]] = []
    body: Value | None = None
    encoding: str = "utf-8"
    left_out: int = 0
    """Bytes of the body."""


class Command(SessionRecord, tag="command", kw_only=True):
    """A process that the program ran between a model's tool request and its result."""

    span: str | None = None
    """The step that it ran in."""
    asked_by: str = ""
    """The span of the model call."""
    tool: str = ""
    is_quoted: bool = False
    """The model's reply holds the command's words."""
    at: int
    ended: int = 0
    args: list[str] | str
    """A string was given to a shell."""
    stdout: Value | None = None
    stderr: Value | None = None
    exit_code: int | None = None
    """Negative for a signal, as in `subprocess`. None if the program never learned it."""
    timeout: float | None = None
    """The limit in seconds, if the program waited that long in vain."""
    raised: Raised | None = None
    """Why it could not be started."""


class Exchange(SessionRecord, tag="mcp", kw_only=True):
    """One request of an MCP client, and the server's answer."""

    span: str | None = None
    """The step that it was sent from."""
    at: int
    ended: int = 0
    method: str
    name: str
    """The tool's, or else the method."""
    args: dict[str, Value] = {}
    status: Outcome = "cancelled"
    result: Value | None = None
    raised: Raised | None = None


class Verdict(SessionRecord, tag="outcome", kw_only=True):
    """How the session's task went. The last one counts."""

    at: int
    passed: bool
    score: float | None = None
    expected: Value | None = None
    got: Value | None = None


class Coverage(SessionRecord, tag="coverage", kw_only=True):
    """The lines that one process's tests ran."""

    passed: int = 0
    failed: int = 0
    lines: dict[str, dict[int, tuple[int, int]]] = {}
    """By file and line, how many passing and how many failing tests ran it."""


class Calls(SessionRecord, tag="calls", kw_only=True):
    """The calls of the project's own functions in one test or process."""

    at: int
    replay: str | None = None
    """The replay that recorded them afterwards. They replace those of any other."""
    body: Raw = NOTHING
    """A `calls.CallSet`."""


AnyRecord = (
    Header | Opened | Part | Start | Request | End | Failure | Notice | Fact | Closed
    | Input | Command | Exchange | Verdict | Coverage | Calls | Progress
)  # fmt: skip


def is_failure(record: Record) -> bool:
    """Whether its session counts as failed, and so outlives the others."""
    if isinstance(record, Closed):
        return bool(record.exit_code or record.was_stopped or (record.http_status or 0) >= 500)
    return isinstance(record, Failure) or (isinstance(record, Verdict) and not record.passed)


def headline(error: Error) -> str:
    return f"{error.type}: {error.message}" if error.message else error.type
