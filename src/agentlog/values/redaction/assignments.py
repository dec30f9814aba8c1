"""Secrets written after their name. The sign between them, and the text before, say what kind it is."""

from collections.abc import Iterator

from agentlog.values.redaction import appearance
from agentlog.values.redaction.appearance import STRING, compiled, is_placeholder, looks_random
from agentlog.values.redaction.bare_values import DIGIT_GROUPS, bare_value, block_lines
from agentlog.values.redaction.json_values import unquoted_value
from agentlog.values.redaction.line_prefixes import NUMBERING, line_end
from agentlog.values.redaction.name_position import HEAD, SCHEME, Name, Setting, Span, is_hidden, line_lead
from agentlog.values.redaction.names import CHANGED_VALUES, HIDING_NUMBERS, hides, pair_name
from agentlog.values.redaction.quoted_values import OPENING_QUOTE, quoted_value

_SIGN = (
    r"(?P<close>\\{,15}[\"'`])?\]?(?:\*\*|__)?"
    r"(?:: ?(?:str|bytes|string|SecretStr|Final|Optional)[\w\[\]| ]{,20}?(?= ?=))?"
    r"(?P<sign>[ \t]{,40}+(?:=>|[:?]=|[=!]=(?=[ \"'])|=|:(?!:)(?:\*\*(?= ))?"
    r"|,(?= ?b?\\*[\"'])|[|│])[ \t]{,40}+"
    r"|[ \t]{1,40}+|>|\((?=')|,)"
)
_SQL_BEFORE = r"(?i)(?:with|encrypted|login|(?:user|role) \S+) \Z"
_TOLD = r"is:? [\"'`]?(\S{12,200}?)[\"'`.,]{,2}(?!\S)"
_LABEL = r"(name|key|variable|field|setting|label|selector|type)[\"']?\s*[:=>]\s*[\"']?[\w.:/#-]*\Z"
_GAP = rf"[\"']?(?:</\w+>)?,?[ \t\r]*+(?:\n{NUMBERING}?(?:[+-](?=  ))?[ \t]*+)?"
_OTHER_MEMBER = r"[\"']?(?!value|name\b|key\b)\w++[\"']?[ \t]*+[:=][ \t]*+(?:\"[^\"\n]*+|'[^'\n]*+|[\w. -]++)"
_PAIRED_VALUE = (
    rf"(?i){_GAP}(?:{_OTHER_MEMBER}{_GAP}){{,3}}"
    r"(?:[\"']?(?:parameter)?value[\"']?[ \t]*+(?P<sign>[:=])[ \t]*+|>?\s*+<(?:value|string)>|>)"
)
_TYPED_TEXT = r"(?:\\?[\"']?\])?[\"'], ?[\"']?(?:text|value)[\"']?(?P<sign>[:=]) ?(?=[\"'])"
_IN_SELECTOR = r"(selector)[\"']?[:=] ?[\"'][\w .#>-]*\[\w+=\\?[\"']?\Z"
_NEXT_MEMBER = rf"[\"']?, ?[\"']?(?P<key>\w++)[\"']?(?P<sign>[:=]) ?(?P<value>{STRING}|[\w.-]++)"
# In pydantic's list of errors, the field's name ends `loc`.
_REJECTED_INPUT = rf"[\"'],?\s*+[)\]],\s*+[\"']msg[\"']: ?{STRING},\s*+[\"']input[\"']: ?(?=b?[\"']|\d)"
# The name is a call's argument or is assigned its result, and the value is that call's default.
_DEFAULT = (
    r"(?:[\"'],|(?:: ?[\w\[\]|. ]{1,40}?)? ?= ?[\w.]++\()"
    rf"(?:(?<=Field\()\s*+|(?:{STRING}|[^()\[\]{{}}\"'])*?\bdefault ?= ?)(?={OPENING_QUOTE})"
)
_ROUTE = r"(?=/|api/|\S*/(?:v\d|\{))/?[a-z]{2,14}(?:/(?:[a-z][a-z_-]{1,20}+|v?\d{1,2}+|\{\w+\})){2,}/?"
_USER_AND_PASSWORD = rf"(?:[\"']? ?[=:] ?[\w.]*+)?\(\s*+(?:{STRING}|[\w.]++),\s*+({STRING}),?\s*+\)"


def values_after(text: str, name: Name) -> list[Span]:
    """The spans to hide, which are several for a list or a block of lines."""
    before = text[max(name.start - 40, 0) : name.start]
    if before.endswith(":type "):
        return []
    label = compiled(_IN_SELECTOR).search(before) or compiled(f"(?i){_LABEL}").search(before)
    if label and (spans := _labelled(text, name, label[1].lower())) is not None:
        return spans
    if spans := _further_on(text, name):
        return spans
    if not (found := compiled(_SIGN).match(text, name.end)):
        return []
    sign, start = found["sign"], found.end()
    mark = sign.strip(" \t*")
    if mark == ">":
        return _element(text, name, start) if compiled(r"<(?:\w+:)?\Z").search(before) else []
    if mark in ("=", ":", ":=", "?=", "=>"):
        is_key = found["close"] and text[start : start + 1] == found["close"]
        return _value(text, name, start, sign, "inline" if is_key else _setting(text, name, before))
    is_quoted = compiled(OPENING_QUOTE).match(text, start)
    if mark in ("==", "!=", "("):
        is_comparable = name.level in HIDING_NUMBERS and (mark != "(" or name.text.isupper())
        return _value(text, name, start, sign, "inline") if is_quoted and is_comparable else []
    if mark == "," and found["close"] and is_quoted:
        return _pair(text, name, start, before)
    if not mark and name.text.startswith("--") and not found["close"]:
        is_flag = compiled(r"--?[A-Za-z][\w-]*+(?![^\s=])").match(text, start)
        return [] if is_flag else _value(text, name, start, sign, "flag")
    if not mark and is_quoted and not found["close"] and name.text.upper() in ("PASSWORD", "SECRET"):
        is_sql = name.text.isupper() or compiled(_SQL_BEFORE).search(before)
        if is_sql and not before.endswith("ENV "):
            return _value(text, name, start, sign, "inline")
    return _unsigned(text, name, start, mark, before)


def _labelled(text: str, name: Name, label: str) -> list[Span] | None:
    """The name is itself a member's value, as in `{"name": "DB_PASSWORD", "value": "…"}`."""
    limit = name.end + HEAD
    paired = compiled(_PAIRED_VALUE).match(text, name.end, limit)
    if changed := [*_changed_values(text, name)]:
        return changed + (_value(text, name, paired.end(), ":", "inline") if paired else [])
    if label in ("name", "key", "variable"):
        if not paired:
            return _value_before(text, name) or None
        start, sign = paired.end(), paired["sign"]
        return _value(text, name, start, sign, "line") if sign else _element(text, name, start)
    if label in ("field", "selector"):
        paired = compiled(_TYPED_TEXT).match(text, name.end, limit) or paired
    # These labels are common in forms' source code, where a value without quotes is a variable.
    if not (paired and paired["sign"] and compiled(OPENING_QUOTE).match(text, paired.end())):
        return None
    is_a_name = label != "type" or name.text.lower() == "password"
    return _value(text, name, paired.end(), paired["sign"], "inline") if is_a_name else None


def _changed_values(text: str, name: Name) -> Iterator[Span]:
    position = name.end
    while member := compiled(_NEXT_MEMBER).match(text, position, name.end + HEAD):
        start = member.start("value")
        if member["key"] in CHANGED_VALUES and text[start] in "\"'":
            yield from _value(text, name, start, member["sign"], "inline")
        position = member.end()


def _further_on(text: str, name: Name) -> list[Span]:
    """A value that other members or arguments part from its name."""
    limit = name.end + HEAD
    if rejected := compiled(_REJECTED_INPUT).match(text, name.end, limit):
        return _value(text, name, rejected.end(), ":", "inline")
    if default := compiled(_DEFAULT).match(text, name.end, limit):
        spans = _value(text, name, default.end(), "=", "inline")
        return [span for span in spans if name.level == "always" or looks_random(text[slice(*span)])]
    is_login = name.text.lower().endswith(("auth", "credential", "credentials", "creds"))
    if is_login and (login := compiled(_USER_AND_PASSWORD).match(text, name.end, limit)):
        password = login[1][1:-1]
        is_place = appearance.is_address(password) or compiled(_ROUTE).fullmatch(password)
        if looks_random(password) and is_hidden(name, password) and not is_place:
            return [(login.start(1) + 1, login.end(1) - 1)]
    return []


def _value_before(text: str, name: Name) -> list[Span]:
    """A pair whose value comes first, as in `{"value": "…", "name": "DB_PASSWORD"}`."""
    reach = max(name.start - HEAD, 0)
    values = list(compiled(r"(?i)\bvalue[\"']?[ \t]*+([:=])[ \t]*+").finditer(text, reach, name.start))
    if not values:
        return []
    spans = _value(text, name, values[-1].end(), values[-1][1], "line")
    to_label = rf"(?i){_GAP}(?:{_OTHER_MEMBER}{_GAP}){{,3}}[\"']?{_LABEL}"
    return spans if spans and compiled(to_label).match(text, spans[-1][1], name.start) else []


def _setting(text: str, name: Name, before: str) -> Setting:
    if name.text.startswith("--") or before.endswith((" -e ", " --env ", "--build-arg ")):
        return "flag"
    if before.endswith(("?", "&", "&amp;")):
        return "query"
    is_in_code_span = before.endswith("`") and not text.startswith("`", name.end)
    is_bold = text.startswith((":** ", "**: "), name.end)
    if is_bold or (not is_in_code_span and line_lead(text, name)):
        return "line"
    return "connection" if compiled(r"[^\s;];\Z|=[^;]+; \Z").search(before) else "inline"


def _unsigned(text: str, name: Name, start: int, mark: str, before: str) -> list[Span]:
    """`ENV NAME value`, .netrc, "the password is …", and a table with a name and a value in each row."""
    if name.level == "always" and (told := compiled(_TOLD).match(text, start)):
        end = told.start(1) + len(told[1].rstrip("\"'`.,"))  # Punctuation may have made up its length.
        return [(told.start(1), end)] if appearance.looks_generated(told[1]) else []
    if name.level == "code":
        told = None if mark else compiled(rf"(is:? )?({DIGIT_GROUPS})").match(text, start, start + HEAD)
        # Without "is", rather a flight, a board's pin or a postal address.
        is_likely = told and (told[1] or (len(told[2]) >= 6 and "pin" not in name.text.lower()))
        if told and is_likely and is_hidden(name, told[2]):
            return [told.span(2)]
    lead = line_lead(text, name)
    if not mark and lead and (lead["verb"] or "").strip() in ("ENV", "setx", "setenv"):
        return _value(text, name, start, "=", "line")
    is_row = mark in ("|", "│") and before.rstrip(" `*").endswith(mark)
    if not (lead or is_row or compiled(r"\blogin \S+ \Z").search(before)):
        return []
    value = text[start : line_end(text, start, start + HEAD)].rstrip()
    value = value.partition(f" {mark} ")[0].removesuffix(mark).rstrip() if is_row else value
    is_secret = (
        looks_random(value) and not is_placeholder(value.strip("`")) and hides(name.text, name.level, value)
    )
    if (
        is_secret
        and (compiled(r"[A-Za-z]\d|\d[A-Za-z]|[!@#$%^&]").search(value) or appearance.looks_generated(value))
        and not appearance.is_expression(value)
    ):
        return [(start, start + len(value))]
    return []


def _pair(text: str, name: Name, start: int, before: str) -> list[Span]:
    """("Authorization", "…"), getenv("PASSWORD", "…") and ["--token", "…"]."""
    is_flag = name.text.startswith("--")
    if not is_flag and not before.rstrip("b\\\"'").endswith(("(", "[", "( ")):
        return []
    return [
        (first, last)
        for first, last in _value(text, name, start, ",", "inline")
        if (is_flag or text[last + 1 : last + 2] != ",")
        and not (is_flag and text[first] == "-")
        and pair_name(name.text, text[first:last])
    ]


def _element(text: str, name: Name, start: int) -> list[Span]:
    found = compiled(
        r"\s*+(?:<!\[CDATA\[(.{,4096}?)\]\]>|(?!<\w+>)((?:[^<\n]|<(?!/)){1,4096}+)\s*+</)"
    ).match(text, start)
    if not found:
        return []
    group = found.lastindex or 1
    return [found.span(group)] if is_hidden(name, found[group]) else []


def _value(text: str, name: Name, start: int, sign: str, setting: Setting) -> list[Span]:
    opening = compiled(OPENING_QUOTE).match(text, start)
    if opening and (spans := quoted_value(text, name, opening, setting)) is not None:
        return spans
    if (spans := unquoted_value(text, name, start)) is not None:
        return spans
    if compiled(r"\[\s*+[\"'](?:[^\n]{,300}\]|.{,300}[\"'],?\r?\n)").match(text, start):
        items = compiled(r"""\[(?:\s*+("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')\s*+,?)++\s*+\]""").match(
            text, start, start + 8192
        )
        if items:
            each = compiled(r""""((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'""").finditer(text, start, items.end())
            spans = [item.span(item.lastindex or 1) for item in each]
            return [
                span for span in spans if looks_random(value := text[slice(*span)]) and is_hidden(name, value)
            ]
    if (
        setting == "line"
        and ":" in sign
        and (block := compiled(r"([|>][-+\d]{,2})?(?: *+# .*)? *+\r?\n").match(text, start))
    ):
        return list(block_lines(text, name, start, is_scalar=bool(block[1])))
    if "auth" in name.text.lower() and (scheme := compiled(SCHEME).match(text, start)):
        start, setting = scheme.end(), "inline"
    if name.text.lower().endswith(("cookie", "cookies")) and (
        cookies := compiled(r"[\w.-]++=[^\r\n]++").match(text, start)
    ):
        return [cookies.span()]
    return bare_value(text, name, start, sign, setting)
