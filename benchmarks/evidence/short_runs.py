"""Runs of a few steps, most with a bug in the program's own code. They score only `why`. Model-labelled."""

from benchmarks.evidence.cases import Case

NO_STEP_AT_FAULT = """
    bad_unpack closed_db date_format_wrong double_parse env_none_after_cache_miss exit0_handled_notfound
    exit_config_after_optional_fail fallback_then_get_typo forgot_await handler_bug health_monitor
    int_of_float json_loads_prose_wrong_var lint_findings local_none_after_handled_failure mutation_empties
    optional_none_field pagination_off_by_one pandas_wrong_column poll_ok_exit0 poll_then_typo
    pydantic_wrong_class regex_wrong retry_ok_then_shadow stale_labels swapped_args template_format_missing
    template_prompt_ok tool_right_to_refuse_constant unit_conversion void_tool_none
    wrong_key_after_empty_search zero_div_local
"""
FAULTY_STEPS = {
    "async_gather_timeout": "slow_quote",
    "bad_tool_among_odd_sound": "get_price",
    "batch_refusal_later": "small-model & help with that",
    "disk_full_after_miss": "put_doc",
    "embed_wrong_dim": "embed & gamma",
    "exit_on_tool_error": "deploy",
    "invariant_on_tool_value": "price & S-105",
    "model_bad_sql": "small-model",
    "model_id_tool_none": "small-model",
    "model_invents_id": "small-model",
    "model_missing_key_batch": "small-model & N4",
    "subprocess_tool_fails": "convert",
    "threads_one_tool_bad": "geocode & Oslo",
    "token_empty_then_401": "get_token",
    "tool_empty_model_prose": "read_pdf",
    "tool_error_model_apologises": "fetch_invoice",
}
CASES = {
    name: Case({}, FAULTY_STEPS.get(name), has_chores=False)
    for name in (*NO_STEP_AT_FAULT.split(), *FAULTY_STEPS)
}
