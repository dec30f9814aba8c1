"""What a route answers with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgspec
from starlette.responses import Response

from agentlog.dashboard.routes import PageQuery


class Refusal(Exception):
    def __init__(self, status: int, cause: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(cause)
        self._status, self._headers = status, headers

    def response(self) -> Response:
        return as_json({"error": str(self)}, self._status, self._headers)


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Any]
    next_offset: int | None


def as_json(data: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(data), status, headers, "application/json")


def paged(rows: Iterable[object], query: PageQuery) -> Page:
    end = query.offset + query.limit
    found = list(islice(rows, query.offset, end + 1))
    return Page(found[: query.limit], end if len(found) > query.limit else None)
