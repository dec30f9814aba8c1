"""Checks that name the package at fault when they fail."""

from __future__ import annotations


class InvariantError(Exception):
    """What `invariant` raises. It has `package_name`, `message` and the `code` "INVARIANT".

    Args:
        package_name: The package whose own check failed.
        message: What should have been true.

    Example:
        try:
            agentlog.invariant(False, "billing", "the total is not negative")
        except agentlog.InvariantError as error:
            print(error.package_name, error.message)
    """

    __module__ = "agentlog"  # Pickles and tracebacks use the public name.
    code = "INVARIANT"

    def __init__(self, package_name: str, message: str) -> None:
        super().__init__(package_name, message)
        self.package_name = package_name
        self.message = message

    def __str__(self) -> str:
        return f'invariant violated by "{self.package_name}": {self.message}'


def invariant(condition: object, package: str, message: str) -> None:
    """Check a condition, and name the package at fault if it is false.

    It checks whether agentlog is on or off, and also under `python -O`.

    Args:
        condition: The value that must be true.
        package: The name of the package that is responsible for it.
        message: What should have been true.

    Raises:
        InvariantError: If the condition is false.

    Example:
        total = 12.5
        agentlog.invariant(total >= 0, "billing", "the total is not negative")
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if not condition:
        raise InvariantError(package, message)
