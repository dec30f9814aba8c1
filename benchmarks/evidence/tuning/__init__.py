"""The bugs that the analysis was tuned on. All labels are model-labelled."""

from benchmarks.evidence.tuning import (
    chains,
    control,
    loops,
    model_text,
    refusals,
    replies,
    requests,
    results,
    services,
    shapes,
    silent,
    tasks,
    units,
    wrong_answers,
)

_CRASHES = (
    chains,
    control,
    loops,
    model_text,
    refusals,
    replies,
    requests,
    results,
    services,
    shapes,
    tasks,
    units,
)
CASES = {name: case for group in (*_CRASHES, silent, wrong_answers) for name, case in group.CASES.items()}
