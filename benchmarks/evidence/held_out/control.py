"""Bugs of threads and tasks, chained causes and loops."""

from benchmarks.evidence.cases import Case
from tests.model_server import Fail

CASES = {
    "shared_workspace": Case(
        {
            "the report was refused": "PermissionError & no access to RPT-204",
            "the workspace that it was sought in": "export_report & workspace:borealis & RPT-204",
            "the one that it came from": "latest_report & alder & RPT-204",
            "the other task's workspace": "workspace_of & hugo & borealis",
        },
        "workspace_of & hugo",
        ["workspace_of & ines", "latest_report & alder"],
        "['RPT-204.pdf', 'RPT-977.pdf']",
    ),
    "same_desk": Case(
        {
            "the desk was taken": "the desk is not free",
            "who was refused, and for which": "reserve_desk & Tomas & D-14",
            "another was given the same": "suggest_desk & Mara & D-14 | reserve_desk & Mara & D-14",
        },
        "suggest_desk & Tomas",
        ["suggest_desk", "reserve_desk & Mara"],
        "['D-14', 'S-03', 'L-21', 'D-15']",
    ),
    "pending_result": Case(
        {
            "a task had not ended": "InvalidStateError & Result is not set",
            "whose it was": "fetch_fare & nordwind | InvalidStateError & airline:nordwind",
        },
        "fetch_fare & nordwind",
        ["fetch_fare & skylark", "fetch_fare & bluefin", "fetch_fare & meridian"],
        "bluefin",
    ),
    "failed_rollback": Case(
        {
            "the rollback failed": "a source is required",
            "the failure that it hides": "duplicate column name: locale",
            "why there was no snapshot": "take_snapshot & storage quota reached",
        },
        "take_snapshot",
        ["pending_migrations", "apply_migration & 0042_add_locale"],
    ),
    "retired_fallback": Case(
        {
            "what surfaced": "could not be drafted",
            "why the first model failed": "exceeded your current quota",
            "why the second did": "drafter-0613 & does not exist",
            "where its name came from": "routing_table & fallback:drafter-0613",
        },
        "routing_table",
        ["drafter-large", "drafter-0613"],
        turns=[
            Fail(429, "You exceeded your current quota."),
            Fail(404, "The model drafter-0613 does not exist."),
        ],
    ),
    "stale_revision": Case(
        {
            "the first cause": "412 Precondition Failed",
            "the revision that was sent": "save_page & if_match:316",
            "the agent's own call moved it on": "add_label & revision:317",
        },
        "add_label",
        ["read_page", "proofreader", "save_page"],
        "saved",
    ),
    "circular_plan": Case(
        {
            "it never ended": "RecursionError",
            "the two tasks that need each other": "staging:[unit_tests,pen_test] & pen_test:[staging]",
            "the model wrote them": "release-planner & pen_test",
        },
        "release-planner",
    ),
    "misplaced_patch": Case(
        {
            "it gave up": "still failing after 5 attempts",
            "the file that fails": "run_tests & src/text/slug.py",
            "the file that was written": "write_file & src/slug.py",
        },
        "coder",
        ["run_tests", "write_file"],
        "14 passed",
    ),
    "pinned_overflow": Case(
        {
            "it gave up": "does not fit after 4 rounds",
            "one pinned document is over the budget": "pinned_documents & api-reference.md & words:1400",
            "the history was already short": "Webhook retries",
        },
        "pinned_documents",
        ["load_history", "compactor"],
    ),
}
