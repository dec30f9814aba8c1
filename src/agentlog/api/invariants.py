"""Checks that name the package at fault when they fail."""

from __future__ import annotations


class InvariantError(Exception):
    """A package broke a promise of its own."""

    __module__ = "agentlog"  # Pickles and tracebacks use the public name.
    code = "INVARIANT"

    def __init__(self, package_name: str, message: str) -> None:
        super().__init__(package_name, message)
        self.package_name = package_name
        self.message = message

    def __str__(self) -> str:
        return f'invariant violated by "{self.package_name}": {self.message}'


def invariant(condition: object, package: str, message: str) -> None:
    """Raise `InvariantError` unless the condition holds, whether agentlog is on or off."""
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if not condition:
        raise InvariantError(package, message)
