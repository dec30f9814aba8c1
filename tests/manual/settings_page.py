"""settings.md. Defaults come from the code, and a test compares the names here with those in the source."""

from importlib.metadata import entry_points

from agentlog import settings
from tests.manual.markdown import table

VARIABLES = {
    "AGENTLOG": (
        "",
        "`true`, `1`, `yes`, `on` or `enabled` turns recording on at `import agentlog`."
        " `false`, `0`, `no`, `off` or `disabled` turns it off, even under a launcher or after `enable()`",
    ),
    "AGENTLOG_DIR": (
        "the repository's `.agentlog`",
        "[the store's folder](../journal.md#where-the-store-is), relative to where the program starts",
    ),
    "AGENTLOG_TOOLS": (
        "",
        "[patterns](../guides/recording.md#record-your-own-functions) of functions to record",
    ),
    "AGENTLOG_MAX_TOKENS": (
        str(settings.DEFAULT_MAX_TOKENS),
        f"the budget of the context file; at least {settings.MIN_TOKENS}",
    ),
    "AGENTLOG_MAX_MB": (
        str(settings.DEFAULT_MAX_MB),
        "the cap on the store, such as `500` or `1.5 GB`; at least 1."
        " With an unusable value, nothing is deleted",
    ),
    "AGENTLOG_REDACT": ("", "more names to [redact](redaction.md)"),
    "AGENTLOG_VALUES": ("`full`", "`shapes` records only types and sizes, and so does an unknown value"),
    "AGENTLOG_FIX_MODEL": ("", "the model that [`agentlog fix`](../guides/fix.md) asks when no rule applies"),
    "AGENTLOG_TOKEN": ("new at each start", "the [dashboard's](../guides/dashboard.md) access token"),
    "AGENTLOG_PULL_HEADER": ("", "one header that [`agentlog pull`](../guides/importing.md) sends to log in"),
    "AGENTLOG_STRICT": ("`false`", "raises agentlog's own errors in the program; for tests"),
}
"""Each variable's default and meaning."""

INTERNAL = (
    "AGENTLOG_DEMO_URL",
    "AGENTLOG_HOME",
    "AGENTLOG_INSTRUMENTED",
    "AGENTLOG_PARENT",
    "AGENTLOG_PROJECT",
    "AGENTLOG_REPLAY",
    "AGENTLOG_REPLAY_EFFECTS",
    "AGENTLOG_REPLAY_GENERATORS",
    "AGENTLOG_REPLAY_NARROWS",
    "AGENTLOG_REPLAY_TEST",
    "AGENTLOG_SUPERVISED",
)

OPENTELEMETRY = {
    "`OTEL_EXPORTER_OTLP_ENDPOINT`": "turns export on: by gRPC to port 4317 and by HTTP to any other, unless"
    " `OTEL_EXPORTER_OTLP_PROTOCOL` is set",
    "`OTEL_TRACES_EXPORTER`": "`otlp`, `console`, `none` or any installed exporter;"
    " `agentlog` is the context exporter",
    "`OTEL_METRICS_EXPORTER`": "`none` turns the [metrics](spans.md#metrics) off",
    "`OTEL_EXPORTER_OTLP_TIMEOUT`": "seconds for one attempt to export; 10 by default",
    "`TRACEPARENT`, `TRACESTATE`": "the [run's trace](spans.md#traces) continues this one",
    "`OTEL_SERVICE_NAME`": "also names the project in Phoenix",
    f"`{settings.CAPTURE_CONTENT}`": "content capture: `true` or `span_only` puts whole messages,"
    " tool arguments and results on spans; `false`"
    " [keeps all content off them](spans.md#keeping-content-off-spans)",
    "`OTEL_TRACES_SAMPLER`, span limits": "apply to export only; the journal keeps every step",
    "`OTEL_PYTHON_DISABLED_INSTRUMENTATIONS`": "turns off integrations: {integrations}",
    "`OTEL_SDK_DISABLED`, or `disabled: true` in `OTEL_CONFIG_FILE`": "turns agentlog off too",
}

INTRODUCTION = """\
All settings are environment variables. Separate a list's items with commas, semicolons or spaces.
An unusable value gets one line on standard error, in the context and in `agentlog doctor`, and the
program continues."""

WHEN_READ = """\
At start-up, which under a launcher is before `load_dotenv()`. A later change applies at once if it is
stricter: turning agentlog off, `shapes`, more names to redact, or no content on spans. What is already
recorded stays, such as the command and the git diff. Any other change is ignored.

A traced process sets `AGENTLOG_DIR` for its children. These names are internal, so do not set them:
{internal}."""


def _listed(names):
    return ", ".join(f"`{name}`" for name in sorted(names))


def paragraphs():
    integrations = _listed(each.name for each in entry_points(group="agentlog_instrumentor"))
    ours = ((f"`{name}`", *cells) for name, cells in VARIABLES.items())
    theirs = ((name, effect.format(integrations=integrations)) for name, effect in OPENTELEMETRY.items())
    yield from ("# Settings", INTRODUCTION, table(("Variable", "Default", "Meaning"), ours))
    yield from ("## OpenTelemetry's variables", table(("Variable", "Effect"), theirs))
    yield from ("## When settings are read", WHEN_READ.format(internal=_listed(INTERNAL)))
