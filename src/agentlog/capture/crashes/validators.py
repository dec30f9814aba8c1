"""The exceptions that a program's validators raised, which pydantic keeps inside its own."""

from __future__ import annotations

import sys
from typing import Any

MAX_PROBLEMS = 200


def raised_by_validators(error: BaseException) -> list[BaseException]:
    """pydantic calls validators from compiled code, so their frames are in no traceback of its error."""
    if type(error) is not getattr(sys.modules.get("pydantic_core"), "ValidationError", None):
        return []
    invalid: Any = error
    if invalid.error_count() > MAX_PROBLEMS:
        return []  # Listing them would take longer than the rest of the capture.
    try:
        problems = invalid.errors(include_url=False)
    except Exception:
        return []  # Listing them words each one, and the program's `__str__` may fail.
    found = (problem.get("ctx", {}).get("error") for problem in problems)
    return [each for each in found if isinstance(each, BaseException) and each.__traceback__]
