"""The benchmark's buggy programs, run for real among hundreds of unrelated steps."""

from dataclasses import replace

import pytest

from agentlog.views.context.plan import render_context
from agentlog.views.why import why
from benchmarks.evidence import links, runs, short_runs, tuning
from benchmarks.evidence.facts import missing
from benchmarks.evidence.verdicts import CANNOT_TELL, RIGHT, grade
from tests.views.recordings import lines_of
from tests.views.tokenizers import real_count

NAMES = """
    cents clipped_result coincidence column customer cut_reply embedding empty_search handover lone_none
    looping milliseconds mutated naive_time own_constant pool relay retries schema score server setting
    silent_none swallowed task_group template text_amount wrong_tool
    dropped_result merged_keys shared_history stop_sequence wrong_city
"""
# No step produced the value that fails, or nothing fails.
UNLINKED = {"clipped_result", "coincidence", "looping", "silent_none", "swallowed"}
UNLINKED |= {"shared_history", "stop_sequence", "wrong_city"}


@pytest.mark.parametrize("name", NAMES.split())
def test_500_tokens_hold_the_facts_and_no_link_is_wrong(tmp_path, name):
    case = tuning.CASES[name]
    runs.record(name, case, "agentlog", tmp_path)
    assert "agentlog: fault" not in (tmp_path / "stderr.txt").read_text()
    recording = runs.recording_in(tmp_path)

    context = render_context(recording, 500)
    assert real_count(context) <= 500
    assert missing(case.facts, context.splitlines()) == [], context

    written = (tmp_path / ".agentlog" / "context.md").read_text()
    assert links.judge(written, recording, case).wrong == []
    assert any("origin" in line for line in lines_of(written, "error")[:1]) == (name not in UNLINKED)
    if name == "server":
        assert {f"user-{n:02}" for n in range(20) if f"user-{n:02}" in written} == {"user-07"}


# What came after a caught failure or within a tool, or a tool's only call, needs room beside routine steps.
CROWDED = """
    accepted_fax_resent_on_lost_receipt advert_published_while_screen_is_down entry_claimed_without_its_plugin
    captcha_as_no_results existing_tags_left_out_of_prompt export_summary_hides_cut yes_parsed_as_false
    reranker_answers_none table_chunk_too_long_to_embed unreadable_figure_ends_the_answer
    delegate_tokens_break_parent_limit forecast_without_wind invented_citation
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", CROWDED.split())
def test_500_tokens_hold_the_facts_that_no_value_leads_to(tmp_path, name):
    case = tuning.CASES[name]
    runs.record(name, case, "agentlog", tmp_path)
    context = render_context(runs.recording_in(tmp_path), 500)
    assert missing(case.facts, context.splitlines()) == [], context


# In those that cannot be told, the one source of the failing value is not where things went wrong.
GRADES = {
    **dict.fromkeys(
        (
            "padding_only_body",
            "error_body_with_200",
            "withdrawn_mcp_tool",
            "upstream_error_mid_reply",
            "probed_width_of_zero",
            "misnamed_edit_parameter",
            "edit_misses_crlf_lines",
            "hub_reads_code_of_null",
            "short_message_after_long_chat",
            "unguarded_graph_query_after_handoff",
        ),
        RIGHT,
    ),
    **dict.fromkeys(
        (
            "agent_tool_reads_messages_only",
            "audit_trail_meets_datetime",
            "bracketed_path_read_as_markup",
            "compacted_without_summary",
            "correctable_mcp_error_raised_by_host",
            "downgraded_package",
            "path_check_raises_past_the_loop",
            "each_step_reopens_site",
            "loop_scope_loses_thread",
            "replacement_as_template",
            "scenario_judge_and_code_agent",
            "screenshot_hint_ignores_shrink",
            "weekday_number",
            "wrapped_line_pushes_out_next",
            "yaml_trimmed_to_preamble",
        ),
        CANNOT_TELL,
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GRADES)
def test_why_passes_over_a_step_that_is_only_near_the_failure(tmp_path, name):
    case = tuning.CASES[name]
    runs.record(name, case, "agentlog", tmp_path)
    recording = runs.recording_in(tmp_path)
    verdict = why(recording)

    assert verdict["symptom"]
    assert grade(verdict, recording, case) == GRADES[name]
    assert links.judge(render_context(recording, 4000), recording, case).wrong == []


# A sound value is on the failing line, or an odd or failed step is near it.
SOUND = """
    date_format_wrong env_none_after_cache_miss forgot_await handler_bug int_of_float
    json_loads_prose_wrong_var local_none_after_handled_failure mutation_empties pagination_off_by_one
    pandas_wrong_column retry_ok_then_shadow stale_labels void_tool_none wrong_key_after_empty_search
    zero_div_local
"""


def verdict_on_short_run(name, folder):
    runs.record(name, short_runs.CASES[name], "agentlog", folder)
    return why(runs.recording_in(folder))


@pytest.mark.parametrize("name", SOUND.split())
def test_why_names_no_step_for_a_bug_in_the_code(tmp_path, name):
    verdict = verdict_on_short_run(name, tmp_path)
    assert (verdict["fault"], verdict["step"], bool(verdict["symptom"])) == ("undetermined", None, True)


@pytest.mark.parametrize(
    ("name", "fault", "step"),
    [
        ("disk_full_after_miss", "tool", "put_doc"),
        ("exit_on_tool_error", "tool", "deploy"),
        ("exit_config_after_optional_fail", "undetermined", None),
        ("swapped_args", "undetermined", "repeat_line"),
        ("tool_right_to_refuse_constant", "undetermined", "list_servers"),
        ("exit0_handled_notfound", "undetermined", None),
        ("bad_tool_among_odd_sound", "undetermined", None),
        ("tool_empty_model_prose", "undetermined", "read_pdf"),
        ("model_id_tool_none", "undetermined", None),
    ],
)
def test_why_blames_a_party_only_where_no_other_had_a_part(tmp_path, name, fault, step):
    verdict = verdict_on_short_run(name, tmp_path)
    assert (verdict["fault"], verdict.get("name")) == (fault, step)


def test_why_says_that_the_run_outlived_a_failure(project):
    project.launch("""
import agentlog, contextlib
with contextlib.suppress(KeyError):
    agentlog.tool("get_price")(lambda sku: {}[sku])("S-1")
agentlog.tool("mark_unknown")(lambda sku: True)("S-1")
""")
    notes = why(project.recording)["notes"]
    assert "The program caught this failure, and went on to its end." in notes


@pytest.mark.slow
def test_a_value_in_the_reason_to_exit_is_traced(tmp_path):
    name = "split_step_still_depended_on"
    runs.record(name, tuning.CASES[name], "agentlog", tmp_path)
    verdict = why(runs.recording_in(tmp_path))

    assert verdict["step"] is None
    assert [lead["name"] for lead in verdict["leads"]] == ["check_plan", "replace_step", "move-planner"]
    evidence = {one["name"]: one["text"] for one in verdict["evidence"]}
    assert "`problems` came from here" in evidence["check_plan"]
    assert "replace_step" in evidence


@pytest.mark.slow
def test_a_refused_request_is_not_put_down_to_an_earlier_calls_outage(tmp_path):
    name = "unreadable_figure_ends_the_answer"
    runs.record(name, replace(tuning.CASES[name], has_chores=False), "agentlog", tmp_path)
    recording = runs.recording_in(tmp_path)

    assert len(recording.steps) < 10
    assert why(recording)["step"] is None
