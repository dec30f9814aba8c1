"""Bugs in agents that are built on a framework."""

from benchmarks.evidence.cases import Case

CASES: dict[str, Case] = {}
