"""Redaction of text that comes in pieces, such as a model's deltas, each too short to give a secret away.

The pieces are joined, redacted and split again. A marker goes into the piece where its secret starts, and the
other pieces lose their part of the secret. So the number of pieces stays the same.
"""

import binascii
import json
import re
import string
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from agentlog import settings
from agentlog.values.redaction import known
from agentlog.values.redaction.documents import BY_NAME
from agentlog.values.redaction.shapes import starts_a_shape
from agentlog.values.redaction.text import content, marker, redact_known, redact_text
from agentlog.values.tagged import TAG

Edit = tuple[int, int, str]
"""A start, an end, and what replaces the text between them."""
Path = tuple[Hashable, ...]
Across = Callable[[list[str]], list[str]]

_MARKER = re.compile(r"(<redacted:[\w-]+>)")
_QUOTED_MARKER = re.compile(r'((?:(?<!\\)\\*+")?<redacted:[\w-]+>(?:\\*+")?)')
"""The marker of a number in JSON brings its own quotes."""
_JSON_STRING = re.compile(r'(?m)(?:"([\w.-]+)"\s*:\s*|data: ?|^\w:|^)"((?:[^"\\\n]|\\.)*+)"')
_SSE_DATA = re.compile(r"data: ?(.*?)(?=\r?\n|data:|\Z)")
_LINE = re.compile(r"([^\r\n]+)")
_SETTING_LINE = re.compile(r"\s*(?:export )?[\w.-]{2,}\s*[=:]|\s*#|\[\w+\]")
_ALIKE = 4
_IN_A_KEY = string.ascii_letters + string.digits + "_-+/."
# Chinese and Japanese have no spaces, and secrets none of their characters.
_WORD = r'[^\s"\u2e80-\U0010ffff]*'
_STREAM_KEYS = ("index", "type", "event", "thought", "output_index", "contentBlockIndex")
"""Their values tell apart the streams that are interleaved in one, such as a reply's choices."""
_TAG_KEYS = (TAG, "cls", "unset", "dt")


def redact_pieces(pieces: list[str]) -> list[str]:
    """The pieces may be bare text, or server-sent events or JSON lines that are cut anywhere."""
    if all(later.startswith(earlier) for earlier, later in pairwise(pieces)):
        # Each is all of the text so far.
        edits = _edits(pieces[-1], redact_text) if pieces else []
        return [_edited([piece], edits)[0] for piece in pieces]
    return _across_runs(_across_frames(pieces, _across_runs))


def redact_frames(text: str) -> str:
    """Hides secrets that are spread over the events or lines of a text. It still needs `redact_text`."""
    return _across_frames([text], _across_runs)[0]


def redact_unfinished(text: str) -> str:
    """Text that may go on, as it may be stored: without its last word, which may grow into a secret."""
    if settings.current().shapes_only:
        return content(text)
    [text] = _across_frames([text], lambda pieces: _across(_across_runs(pieces), _without_begun_key))
    [text] = _edited([text], list(_in_lines(text, _without_begun_known)))
    safe = _without_begun_known(redact_text(text))
    finished = re.sub(f"^{_WORD}", "", safe[::-1])[::-1]
    return safe if finished == safe else f"{finished}…"


def _without_begun_known(text: str) -> str:
    size = known.secrets.begun_in(text)
    return text[:-size] + marker("unfinished") if size else text


def _without_begun_key(text: str) -> str:
    before = text.rstrip(_IN_A_KEY)
    word = text[len(before) :]
    is_key = starts_a_shape(word) and not (word.isalpha() and word.islower())
    return before + marker("unfinished") if is_key else _without_begun_known(text)


def _across_frames(pieces: list[str], across: Across) -> list[str]:
    for find in (partial(_in_json_strings, across), partial(_in_sse_data, across), _in_lines):
        pieces = _edited(pieces, sorted(find("".join(pieces))))
    return pieces


def redact_events(raw: list[Any], redacted: list[Any]) -> list[Any]:
    """Redacts across events, given as JSON data or snapshots both before and after redaction one by one.

    The texts at the same place in each event, such as `choices[0].delta.content`, are pieces of one text.
    """
    streams: defaultdict[Path, list[str]] = defaultdict(list)

    def gather(path: Path, text: str) -> str:
        streams[path].append(text)
        return text

    for event in raw:
        _with_texts(event, (), gather)
    safe = {path: redact_pieces(texts) if len(texts) > 1 else texts for path, texts in streams.items()}
    if safe == streams:
        return redacted
    remaining = {path: iter(texts) for path, texts in safe.items()}
    across = [_with_texts(event, (), lambda path, _: next(remaining[path])) for event in raw]
    return list(map(_merged, raw, across, redacted))


def _with_texts(data: Any, path: Path, replace: Callable[[Path, str], str]) -> Any:
    if type(data) is str:
        return replace(path, data)
    if type(data) is list:
        # In a tuple or a pair, each place has its own meaning. Other lists are batches.
        has_places = len(data) == 2 or path[-2:] == ("tuple", "v")
        return [
            _with_texts(item, (*path, place) if has_places and type(item) is str else path, replace)
            for place, item in enumerate(data)
        ]
    if type(data) is not dict:
        return data
    if _is_bytes(data):
        text = replace(path, binascii.a2b_base64(data["v"]).decode("latin-1"))
        return data | {"v": binascii.b2a_base64(text.encode("latin-1", "replace"), newline=False).decode()}
    path += tuple(data[key] for key in (*_STREAM_KEYS, TAG) if type(data.get(key)) in (int, str, bool))
    return {
        key: item if TAG in data and key in _TAG_KEYS else _with_texts(item, (*path, key), replace)
        for key, item in data.items()
    }


def _is_bytes(data: dict[str, Any]) -> bool:
    return data.get(TAG) in ("bytes", "bytearray")


def _merged(raw: Any, across: Any, alone: Any) -> Any:
    """What was redacted across the events, with what was hidden in this event alone."""
    if across == raw or alone == BY_NAME:
        return alone
    if type(raw) is str or (type(raw) is dict and _is_bytes(raw)):
        return _with_texts(across, (), lambda _, text: redact_text(text))
    if type(raw) is not type(alone) or len(raw) != len(alone):
        return BY_NAME
    if type(raw) is list:
        return list(map(_merged, raw, across, alone))
    members = map(_merged, raw.values(), across.values(), alone.values())
    # Log probabilities spell the text out again, as numbers.
    return {key: None if key == "logprobs" else item for key, item in zip(alone, members, strict=True)}


def _across_runs(pieces: list[str]) -> list[str]:
    """Separate records are not joined for the rules, or a secret that ends one would swallow all the rest."""
    starts = [index for index, pair in enumerate(pairwise(pieces), 1) if _are_separate(*pair)]
    runs = (pieces[start:end] for start, end in pairwise((0, *starts, len(pieces))))
    safe = [piece for run in runs for piece in _across(run, redact_text)]
    return _across(safe, redact_known) if starts else safe


def _are_separate(earlier: str, later: str) -> bool:
    """Two that start alike, as addresses do, or two lines of a settings file that lack their line ends."""
    if earlier.endswith("\n"):
        return False
    start_alike = len(earlier) > 2 * _ALIKE and earlier[:_ALIKE] == later[:_ALIKE]
    return start_alike or bool(_SETTING_LINE.match(later) and _SETTING_LINE.match(earlier))


def _in_json_strings(across: Across, text: str) -> Iterator[Edit]:
    by_key: defaultdict[str | None, list[re.Match[str]]] = defaultdict(list)
    for match in _JSON_STRING.finditer(text):
        by_key[match[1]].append(match)
    for matches in by_key.values():
        if len({match[2] for match in matches}) > 1:
            decoded = [_unescaped(match[2]) for match in matches]
            safe = across(decoded)
            for match, before, after in zip(matches, decoded, safe, strict=True):
                if after != before:
                    yield *match.span(2), json.dumps(after)[1:-1]


def _unescaped(text: str) -> str:
    try:
        return json.loads(f'"{text}"') if "\\" in text else text
    except ValueError:
        return text


def _in_sse_data(across: Across, text: str) -> Iterator[Edit]:
    return _in_matches([each for each in _SSE_DATA.finditer(text) if each[1][:2] != '{"'], across)


def _in_lines(text: str, redact: Callable[[str], str] = redact_known) -> Iterator[Edit]:
    """Only known secrets, since joined lines would match rules that neither matches."""
    return _in_matches(list(_LINE.finditer(text)), lambda lines: _across(lines, redact))


def _in_matches(matches: list[re.Match[str]], redact: Across) -> Iterator[Edit]:
    if len(matches) > 1:
        for match, after in zip(matches, redact([each[1] for each in matches]), strict=True):
            if after != match[1]:
                yield *match.span(1), after


def _across(pieces: list[str], redact: Callable[[str], str]) -> list[str]:
    return _edited(pieces, _edits("".join(pieces), redact))


def _edits(text: str, redact: Callable[[str], str]) -> list[Edit]:
    """What turns the text into its redacted form, found by looking for the stretches between the markers."""
    # A lone surrogate would be escaped, and so change the length.
    text = text.encode(errors="replace").decode()
    redacted = redact(text)
    if redacted == text:
        return []
    for pattern in (_MARKER, _QUOTED_MARKER):
        if (edits := _edits_between(text, *pattern.split(redacted))) is not None:
            return edits
    return [(0, len(text), redacted)]


def _edits_between(text: str, first: str, *rest: str) -> list[Edit] | None:
    """`rest` is each marker and the stretch after it. None if the text does not have those stretches."""
    edits, position = [], len(first)
    for index in range(0, len(rest), 2):
        marker, kept = rest[index : index + 2]
        if index + 2 == len(rest):
            end = len(text) - len(kept) if text.endswith(kept) else -1
        else:
            is_old = text.startswith(marker, position)
            end = text.find(kept, position + (len(marker) if is_old else 1))
        if end < position or not text.startswith(first):
            return None
        if text[position:end] != marker:
            edits.append((position, end, marker))
        position = end + len(kept)
    return edits if rest else None


def _edited(pieces: list[str], edits: list[Edit]) -> list[str]:
    """The edits are in order, and count from the start of the first piece."""
    if not edits:
        return pieces
    text, result = "".join(pieces), []
    position = index = 0
    for piece_end in accumulate(map(len, pieces)):
        parts = []
        while index < len(edits) and edits[index][0] < piece_end:
            start, end, replacement = edits[index]
            parts += [text[position:start], replacement]
            position, index = end, index + 1
        result.append("".join(parts) + text[position:piece_end])
        position = max(position, piece_end)
    return result
