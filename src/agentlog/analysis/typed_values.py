"""Recognises a value however people write it: `1,200` and `1200.0`, any letter case, `May 20` or ISO."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

NUMBER = re.compile(r"(?<![\w.])(?<!\w-)-?\d+(?:[.,'_]\d+)*(?:e[+-]?\d{1,2})?(?!\w|-\d)")
"""A whole number in folded text, and not the digits of an id or a date."""

_TYPED_NUMBER = re.compile(r"([+-]?) ?[$€£¥]? ?(-?\d[\d.,'_ ]{0,60}(?:e[+-]?\d{1,2})?) ?[$€£¥%]?")
_GROUPED = {
    point: re.compile(
        rf"-?(?:[1-9]\d{{0,2}}(?:[{marks}'_ ]\d{{3}})+|0|[1-9]\d*)(?:[{point}]\d+)?(?:e[+-]?\d+)?"
    )
    for point, marks in ((".", ","), (",", "."))
}
_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
    "november", "december",
)  # fmt: skip
_MONTH_NAMES = {name[:length]: at for at, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_WORDED_DATE = re.compile(
    r"(?:([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?|(\d\d?)(?:st|nd|rd|th)? ([a-z]+))(?:,? (\d{4}))?"
)
_QUOTES = ("''", '""', "``", "“”", "‘’")  # noqa: RUF001
_LEAP_YEAR = 2000


def fold(text: str) -> str:
    """Without letter case, runs of white space, or the several ways to encode one letter."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold().split())


class TypedValue:
    def __init__(self, typed: str) -> None:
        typed = typed.strip()
        self.typed = typed[1:-1] if len(typed) > 2 and typed[0] + typed[-1] in _QUOTES else typed
        self.text = fold(self.typed)
        number = _TYPED_NUMBER.fullmatch(self.text)
        self.number = read_number(number[1].strip("+") + number[2].strip()) if number else None
        self._pattern = re.compile("|".join((_whole_words(self.text), *_date_patterns(self.text))))
        self._clue = "" if "|" in self._pattern.pattern else self.text
        if self.number is not None:
            # Its last digits before the point, which no way of grouping them splits.
            self._clue = f"{abs(self.number):f}".partition(".")[0][-3:]

    def find(self, folded: str) -> tuple[int, int] | None:
        """Where the value first stands in a text that went through `fold`."""
        if self._clue not in folded and self.text not in folded:
            return None
        if self.number is None:
            found = self._pattern.search(folded)
            return found.span() if found else None
        for found in NUMBER.finditer(folded):
            if self._clue in found[0] or found[0] == self.text:
                number = read_number(found[0])
                items = found[0].split(",") if number is None else ()  # As in "3,1200,7".
                if self.number in (number, *map(read_number, items)):
                    return found.span()
        at = folded.find(self.text) if " " in self.text else -1
        return None if at < 0 else (at, at + len(self.text))


def read_number(text: str) -> Decimal | None:
    return next(iter(read_numbers([text])), None)


def read_numbers(texts: Sequence[str]) -> list[Decimal]:
    """All with one decimal mark, or none. That is a point if it can be; "1.299,50" has only the other."""
    for point, pattern in _GROUPED.items():
        if all(map(pattern.fullmatch, texts)):
            return [Decimal(re.sub(rf"[^\de+{point}-]", "", text).replace(",", ".")) for text in texts]
    return []


def _whole_words(text: str) -> str:
    """Scripts that put no spaces between words have no such edges."""
    before, after = (
        edge if char.isascii() and char.isalnum() else ""
        for char, edge in ((text[:1], r"(?<![a-z\d])"), (text[-1:], r"(?![a-z\d])"))
    )
    return before + re.escape(text) + after


def _date_patterns(text: str) -> Iterator[str]:
    if found := _ISO_DATE.fullmatch(text):
        year, month, day = found[1], int(found[2]), int(found[3])
    elif (found := _WORDED_DATE.fullmatch(text)) and (name := found[1] or found[4]) in _MONTH_NAMES:
        year, month, day = found[5], _MONTH_NAMES[name], int(found[2] or found[3])
    else:
        return
    try:
        date(int(year or _LEAP_YEAR), month, day)
    except ValueError:
        return
    year = year or r"\d{4}"
    names = "|".join(name for name, at in _MONTH_NAMES.items() if at == month)
    nth = rf"0?{day}(?:st|nd|rd|th)?"
    yield rf"(?<!\d){year}[-/]{month:02}[-/]{day:02}(?!\d)"
    yield rf"\b(?:(?:{names})\.? {nth}|{nth} (?:of )?(?:{names}))\b(?!,? (?!{year})\d{{4}}\b)"
    yield rf"\b(?:0?{month}/0?{day}|0?{day}[./]0?{month})[./]{year}\b"
