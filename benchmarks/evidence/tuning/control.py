"""Bugs of loops, retries, threads and tasks, and the program's own mistakes."""

from benchmarks.evidence.cases import Case
from tests.model_server import Fail

CASES = {
    "coincidence": Case(
        {"the owner is None": "AttributeError & None & owner.name", "for this account": "account:acct-7781"},
        None,
    ),
    "gathered_error": Case(
        {
            "an exception was added": "TypeError & LookupError & sum(seats)",
            "which call failed, and why": "count_seats & annex has no seating plan",
        },
        "count_seats & annex",
        ["count_seats"],
    ),
    "looping": Case(
        {
            "the search finds nothing": "search_docs & refund policy 2031 & []",
            "it is repeated": "search_docs & 12 times | thrice: search_docs & refund policy 2031",
        },
        "search_docs",
        ["small-model & refund policy 2031"],
        also_faulty=["small-model & refund policy 2031"],
    ),
    "never_ready": Case(
        {"it gave up": "render-77 never finished", "the state that it was given": "job_state & SUCCEEDED"},
        "job_state & SUCCEEDED",
        right="done",
    ),
    "own_constant": Case(
        {
            "the limit": "too many rows & cap:2750",
            "the query that matched so many": "count_matches & status:* & 48113",
        },
        "count_matches",
    ),
    "ping_pong": Case(
        {
            "it gave up": "no answer after 10 turns",
            "one team passes it on": "router & transfer to technical",
            "the other passes it back": "router & transfer to billing",
        },
        "router",
        ["transfer"],
        also_faulty=["transfer"],
    ),
    "pool_timeout": Case(
        {
            "the timeout was refused": "at most 300 s",
            "what was passed": "timeout_s:4500",
            "where it was read": "read_config & thumbnails & timeout:4500",
        },
        "read_config",
        right="['a-small.png', 'b-small.png']",
    ),
    "retries": Case(
        {
            "it gave up": "gave up after 5 tries",
            "why each try failed": "wrong version number",
            "the address came from a tool": "resolve_endpoint & ledger.internal:80",
        },
        "resolve_endpoint",
    ),
    "server": Case(
        {
            "there is no first item": "IndexError & cart[items][0]",
            "whose cart was empty": "get_cart & user-07 & items:[]",
        },
        "get_cart & user-07",
    ),
    "stale_lock": Case(
        {
            "the lock is held": "already running & run_job",
            "the name that is taken": "acquire & job:payroll",
            "the release failed, under another name": "release & jobs:payroll & KeyError",
        },
        "release",
        ["acquire"],
        "ran twice",
    ),
    "stuck_cursor": Case(
        {"it gave up": "too many pages", "a page points at itself": "list_page & cursor:cur_4 & next:cur_4"},
        "list_page & cursor:cur_4",
        ["list_page"],
        "10",
    ),
    "swallowed": Case(
        {"the list is empty": "IndexError & replicas[0]", "the hidden failure": "may not list orders-db"},
        "list_replicas",
    ),
    "task_group": Case(
        {
            "one age is no number": "ValueError & unknown & int(profile",
            "the other is missing": "KeyError & age",
            "whose is no number": "u-ada & age:unknown",
            "whose is missing": "{user:u-bob}",
        },
        "fetch_profile & u-ada",
        ["fetch_profile & u-bob"],
        also_faulty=["fetch_profile & u-bob"],
    ),
    "worker_thread": Case(
        {
            "the worker died": "TypeError & job[bytes]",
            "the tool gave a size as text": "describe_upload & scan-11.pdf & 2.4 MB",
        },
        "describe_upload & scan-11.pdf",
        right="16",
    ),
    "finish_order": Case(
        {
            "the letter was given this weight": "too heavy & 4.2",
            "which is the box's": "weigh & box & 4.2",
            "its own": "weigh & letter & 0.04",
        },
        "weigh & box",
        ["weigh"],
        "['stamped', 'stamped', 'stamped']",
    ),
    "queued_region": Case(
        {
            "the backup is old": "too old to restore & snap-20290114",
            "its bucket": "newest_backup & bkt-5f21",
            "that one's region": "bucket_in & ap-old-1",
            "the tenant has moved": "tenant_record & migrated_to:ap-south-2",
        },
        "tenant_record",
        ["bucket_in", "newest_backup"],
        "restored",
    ),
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
        also_faulty=["write_file"],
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
