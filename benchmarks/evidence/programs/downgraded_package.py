"""A package that the agent installs for a chart downgrades another, and the sandbox's report then fails."""

from chores import ask, chores

from agentlog import tool

installed = {"tablekit": "3.2.0"}
LOG = """Collecting sparkplot
  Downloading sparkplot-0.6.1-py3-none-any.whl (48 kB)
Collecting tablekit<2 (from sparkplot)
  Downloading tablekit-1.9.4-py3-none-any.whl (311 kB)
Installing collected packages: tablekit, sparkplot
  Attempting uninstall: tablekit
    Successfully uninstalled tablekit-3.2.0
Successfully installed sparkplot-0.6.1 tablekit-1.9.4
"""


class SandboxError(Exception):
    pass


@tool
def sandbox_run(command):
    if command == "pip install sparkplot":
        installed.update(sparkplot="0.6.1", tablekit="1.9.4")
        return {"exit": 0, "output": LOG}
    if command == "python report.py" and installed["tablekit"] != "3.2.0":
        return {"exit": 1, "output": "ImportError: cannot import name 'LazyTable' from 'tablekit'"}
    return {"exit": 0, "output": "done"}


def checked(command):
    result = sandbox_run(command)
    if result["exit"]:
        raise SandboxError(result["output"])
    return result["output"]


def weekly_report():
    try:
        return checked("python report.py")
    except SandboxError as error:
        raise RuntimeError("the weekly report was not built") from error


chores()
checked(ask("chart.py needs a plotting library. Give one command.", "pip install sparkplot", "data-agent"))
checked("python chart.py")
chores()
print(weekly_report())
