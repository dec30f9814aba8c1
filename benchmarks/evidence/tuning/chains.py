"""Bugs whose failure is several causes away from what went wrong."""

from benchmarks.evidence.cases import Case

CASES = {
    "header_newline": Case(
        {
            "what surfaced": "provider cannot be reached",
            "the first cause": "Illegal header value & proj_kestrel",
            "the file that the value came from": "read_mounted_file & /etc/agent/project & proj_kestrel",
        },
        "read_mounted_file & /etc/agent/project",
        ["read_mounted_file", "tagger-small"],
        "transport",
        ["transport"],
    ),
    "aborted_transaction": Case(
        {
            "why the batch was not closed": "current transaction is aborted",
            "the failure that was passed over": "value too long for type character varying(24)",
            "the value that was too long": "temperature-controlled-freight",
        },
        "execute & temperature-controlled-freight",
        ["lead-tagger", "execute & UPDATE batches"],
        "imported",
    ),
    "drained_upload": Case(
        {
            "why there is no model": "invalid_training_file",
            "the file was empty": "upload_file & file-9c4 & bytes:0 | file-9c4:}",
            "a first try had failed": "upload_file & connection reset by peer",
        },
        "upload_file & attempt:2",
        ["upload_file", "start_tuning", "tuned_model"],
        "serving greeter-tuned",
        also_faulty=["upload_file"],
    ),
    "downgraded_package": Case(
        {
            "why the report was not built": "cannot import name LazyTable & tablekit",
            "an install put an older version in its place": "sandbox_run & sparkplot & tablekit-1.9.4"
            " | sandbox_run & sparkplot & tablekit<2 | sparkplot:0.6.1 & tablekit:1.9.4",
        },
        "sandbox_run & pip install sparkplot",
        ["data-agent", "sandbox_run & python report.py"],
        "done",
    ),
    "misremembered_room": Case(
        {
            "the room that was refused": "not valid at this site & LIS-1.07",
            "the office came from memory": "recall & office:Lisbon | remember & office:Lisbon",
            "the remark that the model took it from": "memory-writer & My sister & Lisbon",
        },
        "memory-writer",
        ["remember", "recall", "free_rooms", "reserve_room"],
        "reserved LYS-2.04",
    ),
}
