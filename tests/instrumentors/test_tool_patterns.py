import pytest

from tests.programs import LAUNCHER

TOOLS = """
import functools
from json import dumps

def search(q): return q
def _private(): pass
async def fetch(url): return url

@functools.cache
def cached(n): return n

class Base:
    def ping(self): return "pong"

class Client(Base):
    def query(self, sql): return [sql]
    @staticmethod
    def connect(): return Client()

REGISTRY = {"search": search}
"""

APP = """
import asyncio, sys
import tools
from tools import search

def validate_a(x): return True
if True:
    def validate_b(x): return True
def other(x): return True
CHECKS = [validate_a, validate_b, other]

def main():
    [check(1) for check in CHECKS]
    search("direct"); tools.REGISTRY["search"]("registered"); tools._private(); tools.dumps(1)
    asyncio.run(tools.fetch("u"))
    tools.cached(1); tools.cached.cache_clear()
    client = tools.Client.connect()
    client.query("sql"); client.ping(); tools.Base().ping()
    print(sys.gettrace())
result = main()
"""


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        ("app:validate_*", ["validate_a", "validate_b"]),
        (" app.py:validate_a , __main__:other,", ["validate_a", "other"]),
        ("tools:*", ["search", "search", "fetch", "cached"]),
        ("too*:search,tools:search,app:search", ["search", "search"]),
        ("tools:Client.query,tools:Client.ping", ["Client.query", "Client.ping"]),
        ("tools:Cl*.*", ["Client.connect", "Client.query"]),
        ("tools:_private", ["_private"]),
    ],
)
def test_patterns_wrap_functions_as_they_are_defined(project, patterns, names):
    project.write("tools.py", TOOLS)
    done = project.launch(APP, AGENTLOG_TOOLS=patterns)
    assert (done.stdout, done.stderr) == ("None\n", "")
    assert [step.name for step in project.steps] == names


def test_a_module_run_with_dash_m_is_matched_by_its_dotted_name(project):
    project.write("pkg/job.py", "def work(): pass\nwork()\n")
    assert project.run(LAUNCHER, "python", "-m", "pkg.job", AGENTLOG_TOOLS="pkg.job:work").stderr == ""
    assert [step.name for step in project.steps] == ["work"]


def test_enabling_from_code_wraps_what_came_before_and_after(project):
    project.write("tools.py", TOOLS)
    project.write(
        "app.py",
        """
        from tools import search
        def early(): pass
        import agentlog
        agentlog.enable()
        def late(): pass
        search(1); early(); late()
        agentlog.disable()
        assert not hasattr(search, "__wrapped__")
        """,
    )
    assert project.run("python", "app.py", AGENTLOG_TOOLS="tools:search,app:*").stderr == ""
    assert [step.name for step in project.steps] == ["search", "early", "late"]


def test_a_decorated_tool_that_a_pattern_also_names_is_one_step(project):
    done = project.launch("import agentlog\n@agentlog.tool\ndef f(): pass\nf()", AGENTLOG_TOOLS="app:f")
    assert (done.stderr, [step.name for step in project.steps]) == ("", ["f"])


def test_a_pattern_that_only_a_child_process_matches_is_not_reported(project):
    project.write("child.py", "def work(): pass\nwork()\n")
    done = project.launch(
        "import subprocess, sys; subprocess.run([sys.executable, 'child.py'])", AGENTLOG_TOOLS="child:*"
    )
    assert (done.stderr, [step.name for step in project.steps]) == ("", ["work"])
    assert "child:*" not in project.context


def test_a_langchain_tool_is_matched_and_its_function_is_replayed(project):
    source = """
        from langchain_core.tools import tool

        @tool("forecast")
        def weather(city: str) -> int:
            "The weather."
            open("ran", "a").write(".")
            return 21

        print(weather.invoke({"city": "Oslo"}), weather.args)
    """
    done = project.launch(source, AGENTLOG_TOOLS="app:weather")
    assert (done.stdout, done.stderr) == ("21 {'city': {'title': 'City', 'type': 'string'}}\n", "")
    assert [(step.tag, step.name, step.result.data) for step in project.steps] == [("tool", "forecast", 21)]
    assert project.agentlog("replay").stdout == done.stdout
    assert (project.folder / "ran").read_text() == "."
