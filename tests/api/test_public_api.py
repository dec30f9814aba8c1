import inspect
import re
import textwrap
import typing
from importlib import metadata

import msgspec
import pytest

import agentlog
from agentlog_exporters import ContextSpanExporter

MISTAKES = """
import agentlog
agentlog.no_such_name  # attr-defined
from agentlog import logg  # attr-defined
with agentlog.llm_call("model") as call:
    call["responce"] = "hi"  # typeddict-unknown-key
    call["tokens_in"] = "12"  # typeddict-item
with agentlog.tool_call("tool") as done:
    done["response"] = 1  # typeddict-unknown-key
agentlog.summary()["error"]  # typeddict-item
agentlog.token_summary()["by_model"]["model"]["input"]  # typeddict-item
agentlog.validate_refactoring("a", "b")["failures"]["old"]  # typeddict-item
agentlog.quick_validate() == "safe"  # comparison-overlap
@agentlog.tool("name")
def double(n: int) -> int: return 2 * n
double("2")  # arg-type
async def ask() -> agentlog.LLMCallResult:
    async with agentlog.llm_call(agentlog.__version__) as reply:
        reply["responce"] = "hi"  # typeddict-unknown-key
    return reply
"""


def documented():
    """The public functions, and the classes that are used like one."""
    named = {name: getattr(agentlog, name) for name in agentlog.__all__}
    named |= {"dashboard.start": agentlog.dashboard.start, "ContextSpanExporter": ContextSpanExporter}
    for name, value in named.items():
        is_type = typing.is_typeddict(value) or typing.get_origin(value) or value is agentlog.Tracer
        if callable(value) and not is_type:
            yield name, value


def section(value, title):
    found = re.search(rf"^{title}:\n((?:(?:    .*)?\n)+)", f"{inspect.getdoc(value)}\n", re.MULTILINE)
    return textwrap.dedent(found[1]) if found else ""


def examples():
    """Each in a function of its own, so that none depends on another."""
    found = {name.replace(".", "_"): section(value, "Example") for name, value in documented()}
    return "import agentlog\n" + "".join(
        f"def {name}() -> None:\n{textwrap.indent(example, '    ')}\nagentlog.enable()\n{name}()\n"
        for name, example in found.items()
    )


def test_each_public_function_describes_its_arguments_and_has_an_example():
    for name, value in documented():
        described = re.findall(r"^\**(\w+):", section(value, "Args"), re.MULTILINE)
        assert described == list(inspect.signature(value).parameters), name
        assert value.__name__ in section(value, "Example"), name


@pytest.mark.slow
def test_the_examples_run(project):
    project.write("app.py", examples())
    done = project.run("python", "app.py")
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(r"agentlog: dashboard at \S+\n", done.stderr)
    assert {"llm", "tool", "span", "log", "vars", "error"} <= {step.tag for step in project.steps}


@pytest.mark.slow
def test_mypy_accepts_the_examples_and_finds_each_mistake(project):
    project.write("examples.py", examples())
    lines = project.write("mistakes.py", MISTAKES).read_text().splitlines()
    # Libraries beneath agentlog are skipped: they take most of the time, and no public type comes from them.
    project.write(
        "mypy.ini",
        """
        [mypy]
        strict = True
        disallow_subclassing_any = False
        [mypy-opentelemetry.*,httpx2.*,starlette.*,uvicorn.*,numpy.*,rich.*,genai_prices.*,pydantic.*]
        follow_imports = skip
        follow_imports_for_stubs = True
        """,
    )
    printed = project.run("mypy", "--cache-dir=/dev/null", "examples.py", "mistakes.py").stdout
    assert re.findall(r"^(\S+): error: .*\[([\w-]+)\]$", printed, re.MULTILINE) == [
        (f"mistakes.py:{number}", line.partition("# ")[2])
        for number, line in enumerate(lines, 1)
        if "# " in line
    ], printed


@pytest.mark.slow
def test_results_have_exactly_the_keys_and_types_that_are_declared(project):
    project.write(
        "app.py",
        """
        import json, agentlog

        off = [agentlog.summary(), agentlog.token_summary()]
        agentlog.enable()
        for version in ("before", "after"):
            with agentlog.session(version), agentlog.llm_call("gpt-4o-mini", "hi") as call:
                call.update(response=version, tokens_in=10, tokens_out=2)
                if version == "after":
                    agentlog.log_error("failed", ValueError("no"))
        on = [agentlog.summary(), agentlog.token_summary()]
        print(json.dumps([*off, *on, agentlog.validate_refactoring("before", "after")]))
        """,
    )
    printed = project.run("python", "app.py").stdout
    summaries = (agentlog.StepSummary, agentlog.TokenSummary)
    typed = msgspec.json.decode(printed, type=tuple[*summaries, *summaries, agentlog.Validation])
    assert list(typed) == msgspec.json.decode(printed)  # Decoding by type drops keys that are not declared.
    assert typed[3]["by_model"]
    assert typed[4]["findings"]


@pytest.mark.slow
def test_an_unknown_key_gets_one_notice_and_the_step_is_kept(project):
    project.write(
        "app.py",
        """
        import agentlog

        for _ in range(3):
            with agentlog.llm_call("house-model", "hi") as call:
                call["responce"], call["tokens_in"] = "hello", 5
        with agentlog.tool_call("notify") as call:
            call.update({"result": "sent", "output": 1, 2: 3})
        """,
    )
    assert project.run("python", "app.py").stderr == ""
    assert project.run("python", "app.py", AGENTLOG="true").stderr.splitlines() == [
        "agentlog: llm_call does not record 'responce'; did you mean 'response'?",
        "agentlog: tool_call does not record 'output', '<int>'; it records only result",
    ]
    assert [(step.tag, step.status) for step in project.steps] == [("llm", "ok")] * 3 + [("tool", "ok")]
    assert project.steps[3].result.data == "sent"


def test_the_version_is_the_installed_one():
    assert agentlog.__version__ == metadata.version("agentlog-otel")
