"""What is released must keep working: add lines to surface.txt, and neither change nor remove one."""

import importlib
import inspect
import typing
from importlib.metadata import distribution
from pathlib import Path

import click
import msgspec

import agentlog
from agentlog.cli import agentlog as commands
from agentlog.dashboard.request_handler import ROUTES
from agentlog.mcp.tool_definitions import TOOLS

# Each imports its framework. The frameworks' tests make them.
HANDLERS = ("AgentlogCallbackHandler", "AgentlogLlamaIndexHandler")
ENTRY_POINTS = distribution("agentlog-otel").entry_points


def signature(function):
    found = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(found.replace(parameters=bare, return_annotation=found.empty))


def is_data_type(value):
    return typing.is_typeddict(value) or typing.get_origin(value) is typing.Literal


def python_names():
    instrumentors = [each.module for each in ENTRY_POINTS.select(group="agentlog_instrumentor")]
    for module in map(
        importlib.import_module, ("agentlog", "agentlog.dashboard", "agentlog_exporters", *instrumentors)
    ):
        for name in module.__all__:
            value = None if name in HANDLERS or name.endswith("Instrumentor") else getattr(module, name)
            is_called = callable(value) and value is not agentlog.Tracer and not is_data_type(value)
            yield f"{module.__name__}.{name}{signature(value) if is_called else ''}"
    for kind in (agentlog.Tracer, agentlog.FileTracer):
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            if not name.startswith("_"):
                yield f"agentlog.{kind.__name__}.{name}{signature(method)}"


def command_line():
    context = click.Context(commands)
    for name in commands.list_commands(context):
        params = commands.get_command(context, name).params
        arguments = [each for each in params if isinstance(each, click.Argument)]
        usage = [each.name.upper() if each.required else f"[{each.name.upper()}]" for each in arguments]
        yield " ".join(["agentlog", name, *usage])
        for option in (each for each in params if each not in arguments):
            value = "|".join(getattr(option.type, "choices", ["VALUE"]))
            yield f"agentlog {name} {'/'.join(option.opts)}" + ("" if option.is_flag else f" {value}")


def routes():
    for route in ROUTES:
        yield f"{route.method} {route.path}"
        for place, kind in (("query", route.query), ("body", route.body)):
            for field in msgspec.structs.fields(kind) if kind else ():
                yield f"{route.method} {route.path} {place} {field.name}" + " (required)" * field.required


def surface():
    yield from (*python_names(), *command_line(), *routes())
    yield from (f"mcp {tool.__name__}{signature(tool)}" for tool in TOOLS)
    yield from (f"entry point {each.group} {each.name}" for each in ENTRY_POINTS)


def test_the_public_surface_is_the_released_one():
    assert sorted(surface()) == sorted(Path(__file__).with_name("surface.txt").read_text().splitlines())
