"""Descriptors, snapshots and redaction. Nothing here knows of spans."""

from agentlog.values.descriptors import describe, describe_redacted
from agentlog.values.documents import learn_from, redact_command, redact_data, redact_json
from agentlog.values.kinds import Descriptor, register_describer
from agentlog.values.known import current as known_secrets
from agentlog.values.known import mark as known_mark
from agentlog.values.known import settled
from agentlog.values.names import is_secret_name, result_name
from agentlog.values.restoring import RestoreError, plain, restore
from agentlog.values.shrinking import shrink
from agentlog.values.snapshots import Value, capture, rescanned
from agentlog.values.text import content, redact_known, redact_text

__all__ = [
    "Descriptor",
    "RestoreError",
    "Value",
    "capture",
    "content",
    "describe",
    "describe_redacted",
    "is_secret_name",
    "known_mark",
    "known_secrets",
    "learn_from",
    "plain",
    "redact_command",
    "redact_data",
    "redact_json",
    "redact_known",
    "redact_text",
    "register_describer",
    "rescanned",
    "restore",
    "result_name",
    "settled",
    "shrink",
]
