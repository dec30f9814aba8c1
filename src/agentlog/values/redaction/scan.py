"""Goes through a text's clues once, and asks the right reader about each."""

import re
import string
from collections import Counter
from urllib.parse import unquote

from agentlog import settings
from agentlog.values.redaction.appearance import compiled
from agentlog.values.redaction.assignments import values_after
from agentlog.values.redaction.clues import find_clues
from agentlog.values.redaction.escapes import Decoded, Literals, unescaped, without_colours
from agentlog.values.redaction.name_position import Name
from agentlog.values.redaction.names import KEY_OWNERS, UUID, Strength, hides, strength
from agentlog.values.redaction.nearby import after_bare_key, generated_values, is_parsers_token
from agentlog.values.redaction.phrases import FINDERS
from agentlog.values.redaction.shapes import Finding, find_shapes
from agentlog.values.redaction.tables import Tables, inserted

Named = list[tuple[str, Strength]]
"""The secrets that were found by a name, as they read once unescaped, and that name's strength."""

_ATTRIBUTE_SELECTOR = r"[\w .#>-]{,40}+\[(?:type|name|id)=\\?[\"']?[\w-]++\\?[\"']?\]"
_MAX_DEPTH = 5
_REPEATS = 256
"""As many as are remembered of one text."""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = r"(?i)(?:card |social security |(?!pin)(\w{2,12}) (?=codes?\b|phrase\b))?[\w-]{1,60}+"
# What comes in thousands is read in one match: a member of JSON or a repr, and a token in a log or YAML.
_MEMBER = r"""([\w-]{1,60}+)(["']): ?\2([\w+/=.-]{1,2000}+)\2[,}\n]"""
_TOKEN = r"(?i)(token)(=|: )((?=[a-z_-]*+\d)(?=[\d_-]*+[a-z])[\w-]{16,2000}+=*+)\s"


def find_by_form(text: str, named: Named, depth: int = 0) -> list[Finding]:
    is_coloured = "\x1b" in text or ("[" in text and "[0m" in text)
    if is_coloured and len((plain := without_colours(text)).text) < len(text) and depth < _MAX_DEPTH:
        return _in_decoded(plain, 0, named, depth)
    lowered = text.encode("ascii", "replace").lower()
    findings = find_shapes(text, lowered)
    if clues := find_clues(lowered, settings.current().redact):
        _Scan(text, findings, named, depth).read(clues)
    return findings


def _in_decoded(decoded: Decoded, offset: int, named: Named, depth: int) -> list[Finding]:
    findings = []
    for start, end, rule in find_by_form(decoded.text, named, depth + 1):
        first, last = decoded.source_span(start, end)
        findings.append((offset + first, offset + last, rule))
    return findings


class _Scan:
    def __init__(self, text: str, findings: list[Finding], named: Named, depth: int) -> None:
        self.text, self.findings, self.named, self.depth = text, findings, named, depth
        self.literals, self.tables = Literals(text), Tables(text)
        self.done = self.inserts_done = 0
        self.repeats: Counter[str] = Counter()
        self.already_hidden: set[int] = set()

    def read(self, clues: list[tuple[int, str]]) -> None:
        for position, kind in clues:
            if position < self.done or position in self.already_hidden:
                continue
            if kind == "name":
                self.read_name(position)
            elif kind == "private_key" or not self.read_literal(position, position):
                self.read_phrase(position, kind)

    def read_phrase(self, position: int, kind: str) -> None:
        for start, end, rule in FINDERS[kind](self.text, position):
            self.findings.append((start, end, rule))
            if rule not in ("url-key", "in-url") or kind == "url_key":
                self.done = end
            if rule in ("name", "url-password", "bearer", "in-url"):
                secret = self.text[start:end]
                if rule == "in-url" and compiled(UUID).fullmatch(secret):
                    continue  # It may be an order's id, which other text needs.
                level: Strength = "text" if rule in ("bearer", "in-url") else "always"
                self.named.append((unquote(secret) if rule == "url-password" else secret, level))

    def read_name(self, position: int) -> None:
        text = self.text
        if is_parsers_token(text, position):
            return
        before = text[max(position - 60, 0) : position]
        start = position - len(before) + len(before.rstrip(_NAME_CHARACTERS))
        opening = text[start - 1 : start]
        if (simple := compiled(_TOKEN if opening.isspace() else _MEMBER).match(text, position)) and (
            opening.isspace() or opening == simple[2]
        ):
            label = text[start : simple.end(1)]
            if (level := strength(label)) and hides(label, level, simple[3]) and simple[3] != "...":
                self.hide(*simple.span(3), level)
                self.done = simple.end(3)
                self.hide_repeats(start - 1, position, simple)
            return
        name = self.name_at(start, position)
        if not name.level and name.text.lstrip("-").lower() == "key" and (key := after_bare_key(text, name)):
            self.hide(*key, "generated")
        is_escaped = "\\" in text[max(start - 8, 0) : start]
        if not (name.level or is_escaped) or self.read_literal(position, name.end):
            return
        if is_escaped and text[start - 1 : start + 1] in ("\\n", "\\t") and self.depth < _MAX_DEPTH:
            self.read_decoded(start - 1, text.find("\n", start) + 1 or len(text))  # Its quotes were cut off.
        elif name.level:
            self.read_values(name)

    def hide_repeats(self, start: int, position: int, member: re.Match[str]) -> None:
        """Once records have shown the same member often enough, one search finds all the rest."""
        before, after = self.text[start : member.start(3)], self.text[member.end(3)]
        self.repeats[before] += 1
        if self.repeats[before] == _REPEATS:
            pattern = rf"{re.escape(before)}((?=[A-Za-z_-]*+\d)[\w-]{{16,}}+=*+)(?={re.escape(after)})"
            for found in re.compile(pattern).finditer(self.text, member.end()):
                self.findings.append((*found.span(1), "name"))
                self.already_hidden.add(found.start() + position - start)

    def name_at(self, start: int, position: int) -> Name:
        text = self.text
        found = compiled(_NAME_END).match(text, position)
        end = found.end() if found else position
        if found and found[1] and not strength(text[start:end]):
            end = found.end(1)  # As in "password code".
        if text[start - 1 : start] in (" ", ".") and text[start:end].lower() in ("key", "token"):
            owner = text[max(start - 14, 0) : start - 1]  # As in "API key" and `api.key`.
            owner = owner[len(owner.rstrip(_NAME_CHARACTERS)) :]
            start -= len(owner) + 1 if owner.lower() in KEY_OWNERS else 0
        if text[start] == "-" and text[start + 1 : start + 2] != "-":
            start += 1  # A diff's sign, or a flag with one dash.
        elif numbered := compiled(r"[a-z]*-?\d++-(?=\w)").match(text, start, position + 1):
            start = numbered.end()  # grep's prefix for a line of context.
        return Name(text[start:end], start, end, strength(text[start:end]))

    def read_values(self, name: Name) -> None:
        cells = list(self.tables.below(name.start)) or list(self.tables.aligned_below(name.start))
        if not cells and name.start >= self.inserts_done:
            cells = list(inserted(self.text, name.end))
            self.inserts_done = cells[-1][1] if cells else self.inserts_done
        for cell in cells:
            self.hide(*cell)
        self.done = name.end
        if cells:
            return
        spans = values_after(self.text, name)
        for span in spans or generated_values(self.text, name):
            self.hide(*span, name.level)
        if spans:
            self.done = max(self.done, spans[-1][1])

    def read_literal(self, position: int, name_end: int) -> bool:
        """A quoted string is read as a text of its own, unless it is only a name, such as a key."""
        span = self.literals.around(position) if self.depth < _MAX_DEPTH else None
        if span is None or (span[1] == name_end and not compiled(r"[=:\\]").search(self.text, *span)):
            return False
        if compiled(_ATTRIBUTE_SELECTOR).fullmatch(self.text, *span):
            return False
        self.read_decoded(*span)
        return True

    def read_decoded(self, start: int, end: int) -> None:
        self.findings += _in_decoded(unescaped(self.text[start:end]), start, self.named, self.depth)
        self.done = end

    def hide(self, start: int, end: int, level: Strength) -> None:
        self.findings.append((start, end, "name"))
        secret = self.text[start:end]
        self.named.append((secret, level))
        if "\\" in secret:
            self.named.append((unescaped(secret).text, level))
