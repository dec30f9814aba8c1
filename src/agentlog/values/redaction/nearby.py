"""Generated values that stand near a secret name, in text whose grammar the other readers do not know."""

import string
from collections.abc import Iterator

from agentlog.values.redaction.appearance import (
    compiled,
    is_expression,
    is_placeholder,
    looks_generated,
    looks_like_key,
    looks_random,
)
from agentlog.values.redaction.line_prefixes import (
    NUMBERING,
    after_numbering,
    line_end,
    line_start,
    lines_after,
)
from agentlog.values.redaction.name_position import HEAD, Name, Span, end_of, is_hidden, line_lead
from agentlog.values.redaction.names import is_about, strength

_REACH = 4096
_STRING = r"\"((?:[^\"\\\n]|\\.)*+)\"|'((?:[^'\\\n]|\\.)*+)'"
_NEXT_LINE = rf"\r?\n{NUMBERING}?[+-]?"
# Markup and the few words that tie a label to its value: `<b>Password for ada:</b> X`.
_LINK = (
    r"</?\w{1,9}>|&quot;|\(\w[\w ]{,20}\)|(?i:for|of) (?:user |the )?[\w'@%.-]++|"
    r"(?:is|was|now|set|to|provided|supplied|given|used)\b"
    rf"|[*_`\"':=>\uff1a\u2013\u2014-]|[ \t]|{_NEXT_LINE}"
)
_WORD = r"(?:(?!</\w+>|&quot;|\"\"[,}])\S)++"
# Markup, another assignment, or the next member of JSON that has no spaces.
_NO_VALUE = (
    r"[\"'`>]|:[\"']|(?<=[\"']):|</?\w{1,9}>|&quot;|(?<=\s)[A-Za-z_.-]{2,}+[=:](?!=)"
    r"|(?<=[\"']),[\"'][\w.$@-]{1,60}+[\"']:"
)
_OTHER_MEMBER = r"[\"'](?!(?:name|key|field)[\"'])\w{1,30}+[\"']: ?(?:[\"'][^\"'\n]{,80}+[\"']|[\w.]++),\s*+"
_LATER_MEMBER = (
    rf"[\"'],\s*+(?:{_OTHER_MEMBER}){{,3}}?"
    rf"[\"'](?:\w{{,20}}[vV]alue|val|key|text|plaintext|data|content)[\"']: ?(?:{_STRING})"
)
_CALL_OR_ASSIGNMENT = r"\(|[\"']?\]?(?:: ?[\w\[\]|. ]{1,40}?)? ?[=:] ?"
_BLOCK = r"[\"']?[ \t]*+(?:[:=][ \t]*+)?(?P<brace>\{)|(?P<section>\])\r?\n|:[ \t]*+\r?\n"
_MEMBER = (
    rf"(?m)^{NUMBERING}|(?<![\w.])(\w[\w.-]{{,60}}+)[\"']?[ \t]*+[:=][ \t]*+(?:{_STRING}|([^\s{{\[]\S*+))"
)
_SYMBOLS = frozenset(string.punctuation) - frozenset("-_./")
# A request's id, an address, the name of a constant or a type, a path, a pattern, a template, a ruler,
# or a key that its server has masked.
_OTHER = (
    r"[a-z]{2,8}_[A-Za-z\d]+|[\w.+-]+@[\w-]+\.[\w.]+|[A-Z\d]+_[A-Z\d_]+|[\w.]+(?:Key|Token)(?:s|Types?)?\W*"
    r"|[./~]*/[\w./-]+|.*(?:\\[dsw]\{\d|\[(?:a-[fz]|A-Z|0-9)|\(\?:|\{[a-z_]{4,}\}|abcdef|://|\*{4}).*|\W+"
)
_BARE_KEY = r"(?:=|: )\\?[\"']?([\w+/-]{16,200}+={,2}+)(?![\w(]|[.:]\w)"
_SHORTEST_BARE_KEY = 20
"""Airtable's and Salesforce's ids of records have 17 and 18 characters."""
_PARSERS_TOKEN = r"(?i)(?:(?<=unexpected )|(?<=unrecogni[sz]ed )|(?<=illegal ))token:? ++(\S{1,200})"
_SHORTEST_TOKEN = 12
_ABOUT_DATA = r"(?i)cach|idempoten|dedup|\block|bucket|partition|topic|duplicate|public"
_KUBERNETES_DATA = r"(?s)\r?\n(?:(?!---\r?\n).){,1000}?\b(stringData|data):"


def generated_values(text: str, name: Name) -> list[Span]:
    """As after `Password for ada:`, in `getenv("SECRET") or "…"`, and in the block under `api_keys:`."""
    if name.text == "Secret" and text.endswith("kind: ", 0, name.start):
        data = compiled(_KUBERNETES_DATA).match(text, name.end)
        return list(_in_block(text, Name(name.text, *data.span(1), name.level))) if data else []
    if name.level in ("personal", "code"):
        return []
    found = [*_in_block(text, name)] or [*_in_expression(text, name)] or [*_in_later_member(text, name)]
    return found if found or name.level == "generated" else list(_after_label(text, name))


def after_bare_key(text: str, name: Name) -> Span | None:
    """`key=…` in a log. It is more often a cache's or a record's, so its value must give it away."""
    found = compiled(_BARE_KEY).match(text, name.end)
    if not found or not looks_like_key(found[1], _SHORTEST_BARE_KEY):
        return None
    line = text[max(name.start - 80, 0) : name.start].rpartition("\n")[2]
    return None if compiled(_ABOUT_DATA).search(line) else found.span(1)


def is_parsers_token(text: str, start: int) -> bool:
    """As in SQLite's `unrecognized token: "12ab"`, where the token is the cause and no credential."""
    found = compiled(_PARSERS_TOKEN).match(text, start)
    if not found or strength("token") == "always":  # AGENTLOG_REDACT names it.
        return False
    # A key may have a prefix or several parts.
    parts = (*compiled(r"[A-Za-z\d]+").findall(found[1]), *compiled(r"[\w+/!@#$%^&*-]+").findall(found[1]))
    return not any(looks_like_key(part, _SHORTEST_TOKEN) for part in parts)


def quoted_arguments(text: str, start: int) -> Iterator[Span]:
    """The generated strings of the expression that starts here."""
    depth = 0
    for token in compiled(rf"{_STRING}|[(\[]\s*+|[)\]}},;\n#]").finditer(text, start, start + HEAD):
        if token.lastindex:
            is_literal = text[token.start() - 1] not in "rf"
            if is_literal and _is_credential(token[token.lastindex], is_quoted=True):
                yield token.span(token.lastindex)
        elif token[0][0] in "([":
            depth += 1
        elif (token[0] != "," and token[0] not in ")]") or not depth:
            return
        elif token[0] != ",":
            depth -= 1


def _is_credential(value: str, *, is_quoted: bool = False) -> bool:
    head = value[:HEAD]
    least = 3 if is_quoted else 6  # Outside quotes, source code has many symbols too.
    has_symbols = len(set(head) & _SYMBOLS) >= least and head.lower() != head != head.upper()
    if not (looks_generated(head) or (has_symbols and len(head) >= 16 and looks_random(head))):
        return False
    if not is_quoted and (compiled(r"[a-z_.]{3,}[(\[]|[fr]?[\"']|[)\]}]").match(head) or is_expression(head)):
        return False
    return not is_placeholder(head) and not compiled(_OTHER).fullmatch(head)


def _in_expression(text: str, name: Name) -> Iterator[Span]:
    if sign := compiled(_CALL_OR_ASSIGNMENT).match(text, name.end):
        yield from quoted_arguments(text, name.end if sign[0] == "(" else sign.end())


def _in_later_member(text: str, name: Name) -> Iterator[Span]:
    """The name is itself a member's value."""
    member = compiled(_LATER_MEMBER).match(text, name.end, name.end + _REACH)
    if member and member.lastindex and _is_credential(member[member.lastindex], is_quoted=True):
        yield member.span(member.lastindex)


def _after_label(text: str, name: Name) -> Iterator[Span]:
    position, is_below, may_start = name.end, False, False
    while position < name.end + 100:
        if may_start and (span := _word_at(text, position)):
            if not is_below:
                yield span
            elif not text[span[1] : line_end(text, span[1], span[1] + HEAD)].strip("\"'`.,; "):
                yield span  # A line below belongs to the label only if it holds nothing else.
                yield from _column_below(text, span[1])
            return
        if not (link := compiled(_LINK).match(text, position)):
            return
        position, is_below = link.end(), is_below or "\n" in link[0]
        may_start = "\n" in link[0] or link[0][-1] in " \t\"'`>;\uff1a"


def _word_at(text: str, start: int) -> Span | None:
    if compiled(_NO_VALUE).match(text, start):
        return None
    end = end_of(_WORD, text, start, start + _REACH)
    word = text[start:end]
    word = word[:-3] + word[-3:].rstrip("\"'`.,;")
    return (start, start + len(word)) if _is_credential(word) else None


def _column_below(text: str, position: int) -> Iterator[Span]:
    for start, end in lines_after(text, position, is_numbered=True):
        if not _is_credential(text[start:end].strip()):
            return
        yield start, end


def _in_block(text: str, name: Name) -> Iterator[Span]:
    if not (opening := compiled(_BLOCK).match(text, name.end, name.end + HEAD)):
        return
    start = opening.end()
    if opening["brace"]:
        end = end_of(rf"(?:{_STRING}|[^{{}}])*+", text, start, start + _REACH)
    elif opening["section"]:
        header = compiled(rf"\n{NUMBERING}?[ +-]?\[").search(text, start, start + _REACH)
        end = (header.start() if header else start + _REACH) if text[name.start - 1] in "[." else start
    else:
        end = _end_of_indented(text, name)
    for member in compiled(_MEMBER).finditer(text, start, end):
        if not (group := member.lastindex):
            continue
        value = member[group]
        is_the_value = member[1] in ("value", "default") and group < 4 and is_hidden(name, value)
        if is_the_value or (not is_about(member[1]) and _is_credential(value, is_quoted=group < 4)):
            yield member.span(group)


def _end_of_indented(text: str, name: Name) -> int:
    if (line := line_start(text, name.start, HEAD)) is None or not line_lead(text, name):
        return name.end
    content, last = after_numbering(text, line), name.end
    column = end_of(r"[-+ \t]*+", text, content, name.start) - content
    for start, end in lines_after(text, name.end, is_numbered=content > line):
        if end > name.end + _REACH or end_of(r"[-+]?[ \t]*+", text, start, end) - start <= column:
            break
        last = end
    return last
