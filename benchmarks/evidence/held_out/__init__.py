"""Bugs written after tuning had stopped, with model-labelled facts. One that is tuned on moves out."""

from benchmarks.evidence.held_out import (
    chains,
    loops,
    replies,
    requests,
    results,
    shapes,
    silent,
    tasks,
    units,
)

CASES = (
    chains.CASES
    | loops.CASES
    | replies.CASES
    | requests.CASES
    | results.CASES
    | shapes.CASES
    | silent.CASES
    | tasks.CASES
    | units.CASES
)
