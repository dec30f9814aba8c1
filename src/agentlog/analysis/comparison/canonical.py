"""Data as a text that is equal for equal data, whatever the order of its keys."""

import msgspec


def canonical(data: object) -> str:
    return msgspec.json.encode(data, order="sorted").decode()
