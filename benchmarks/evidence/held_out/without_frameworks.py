"""Bugs in agents that use no framework."""

from benchmarks.evidence.cases import Case

CASES: dict[str, Case] = {}
