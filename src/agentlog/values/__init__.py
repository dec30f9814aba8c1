"""Descriptors, snapshots and redaction. Nothing here knows of spans."""

from agentlog.values.descriptors import describe, describe_redacted
from agentlog.values.kinds import Descriptor, register_describer
from agentlog.values.redaction.documents import (
    holds_only_secrets,
    is_plainly_clean,
    learn_from,
    redact_command,
    redact_data,
    variable_name,
)
from agentlog.values.redaction.known import checked as known_checked
from agentlog.values.redaction.known import mark as known_mark
from agentlog.values.redaction.known import settled
from agentlog.values.redaction.names import is_secret_name, result_name
from agentlog.values.redaction.rows import learn_from_result, learn_from_rows
from agentlog.values.redaction.text import content, redact_known, redact_start, redact_text
from agentlog.values.short_descriptors import shrink
from agentlog.values.snapshot_reader import RestoreError, plain, restore
from agentlog.values.snapshots import Budget, Value, capture, capture_all, step_result_name
from agentlog.values.stream_redaction import redact_events, redact_frames, redact_unfinished

__all__ = [
    "Budget",
    "Descriptor",
    "RestoreError",
    "Value",
    "capture",
    "capture_all",
    "content",
    "describe",
    "describe_redacted",
    "holds_only_secrets",
    "is_plainly_clean",
    "is_secret_name",
    "known_checked",
    "known_mark",
    "learn_from",
    "learn_from_result",
    "learn_from_rows",
    "plain",
    "redact_command",
    "redact_data",
    "redact_events",
    "redact_frames",
    "redact_known",
    "redact_start",
    "redact_text",
    "redact_unfinished",
    "register_describer",
    "restore",
    "result_name",
    "settled",
    "shrink",
    "step_result_name",
    "variable_name",
]
