"""Stands in for `agentlog` beside a program, which then runs with no instrumentation."""

from contextlib import nullcontext


def tool(function):
    return function


def llm_call(*_):
    return nullcontext({})


trace = tool
tool_call = session = llm_call
