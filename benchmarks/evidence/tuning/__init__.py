"""The bugs that the analysis was tuned on. All labels are model-labelled."""

from benchmarks.evidence.tuning import (
    agent_apps,
    agent_tools,
    chains,
    control,
    framework_agents,
    framework_histories,
    framework_state,
    loops,
    model_text,
    own_loops,
    refusals,
    replies,
    requests,
    results,
    sdk_agents,
    services,
    shapes,
    silent,
    tasks,
    typed_agents,
    units,
    with_langchain,
    with_retrieval,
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
_REPORTED = (
    agent_apps,
    agent_tools,
    framework_agents,
    framework_histories,
    framework_state,
    own_loops,
    sdk_agents,
    typed_agents,
    with_langchain,
    with_retrieval,
)
_GROUPS = (*_CRASHES, silent, wrong_answers, *_REPORTED)
CASES = {name: case for group in _GROUPS for name, case in group.CASES.items()}
