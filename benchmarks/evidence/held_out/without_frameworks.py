"""Bugs in agents, tool servers and pipelines that use a model's SDK, or none."""

from benchmarks.evidence.cases import Case

CASES: dict[str, Case] = {}
