"""Bugs of loops, retries, threads and tasks, and the program's own mistakes."""

from benchmarks.evidence.cases import Case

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
}
