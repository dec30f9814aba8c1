"""Whether OpenTelemetry's configuration file turns the SDK off, as OTEL_SDK_DISABLED does."""

from __future__ import annotations

import json
import re

from agentlog.env_flags import parse_switch
from agentlog.originals import open, os

_SUBSTITUTION = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_YAML_KEY = re.compile(r"""(?m)^( *)["']?(\w+)["']? *:(?:[ \t]+([^#\n]*))?""")


def is_disabled(path: str) -> bool:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
    except (OSError, ValueError):
        return False  # OpenTelemetry reports that itself.
    text = _SUBSTITUTION.sub(lambda found: os.environ.get(found[1]) or found[2] or "", text)
    try:
        value = json.loads(text).get("disabled")
    except (ValueError, AttributeError):
        # One top-level key is not worth a dependency on a YAML parser.
        keys = _YAML_KEY.findall(text)
        value = next((given for indent, key, given in keys if key == "disabled" and indent == keys[0][0]), "")
    return parse_switch(str(value)) is True
