"""Descriptors, snapshots and redaction. Nothing here knows of spans."""

from agentlog.values.descriptors import describe
from agentlog.values.documents import redact_command, redact_data, redact_json
from agentlog.values.kinds import Descriptor, register_describer
from agentlog.values.names import is_secret_name
from agentlog.values.restoring import RestoreError, plain, restore
from agentlog.values.shrinking import shrink
from agentlog.values.snapshots import Value, capture
from agentlog.values.text import content, redact_text

__all__ = [
    "Descriptor",
    "RestoreError",
    "Value",
    "capture",
    "content",
    "describe",
    "is_secret_name",
    "plain",
    "redact_command",
    "redact_data",
    "redact_json",
    "redact_text",
    "register_describer",
    "restore",
    "shrink",
]
