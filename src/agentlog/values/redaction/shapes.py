"""Secrets that their own form gives away."""

import functools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

Finding = tuple[int, int, str]
"""Start, end and rule."""


class Shape(NamedTuple):
    rule: str
    starts: str
    """Literal beginnings, separated by spaces."""
    rest: str
    mid_word: bool = False
    """Distinctive enough to count even when glued to the text before it."""


# Deep inside base64url, where a short prefix turns up by chance, the word never ends this soon.
_END = r"[\w-]{,400}+(?![\w-])"
_MIXED = r"(?=[\w-]{,40}[\dA-Z])"
SECRET_SHAPES = (
    Shape("anthropic-key", "sk-ant-", r"[\w-]{12,}", mid_word=True),
    Shape("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-or-v1-", _MIXED + r"[\w-]{12,}", mid_word=True),
    Shape("api-key", "sk-", r"(?:" + _MIXED + r"[\w-]{16,}|[a-z]{20,})"),
    Shape("api-key", "sk-", r"(?=[a-z\d]{,31}[A-Z])[A-Za-z\d]{32,}+" + _END, mid_word=True),
    Shape("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z\d]{20,}+" + _END, mid_word=True),
    Shape("github-token", "github_pat_", r"\w{20,}", mid_word=True),
    Shape("gitlab-token", "glpat-", r"[\w-]{16,}"),
    Shape("aws-key", "AKIA ASIA", r"[A-Z\d]{16}(?![A-Z])" + _END, mid_word=True),
    Shape("google-key", "AIza", r"[\w-]{30}" + _END, mid_word=True),
    Shape("google-token", "ya29. GOCSPX-", r"[\w.-]{20,}"),
    Shape("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", r"[\w-]{15,}"),
    Shape("slack-webhook", "hooks.slack.com/services/", r"[\w/]{20,}"),
    Shape("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z\d]{12,}", mid_word=True),
    Shape("huggingface-token", "hf_", r"[A-Za-z\d]{30,}"),
    Shape("api-key", "gsk_ xai- pplx- r8_ fw_ csk- npm_ dop_v1_ shpat_", r"[A-Za-z\d]{24,}"),
    Shape("api-key", "nvapi- tvly- pcsk_ lsv2_ pypi-AgE", _MIXED + r"[\w-]{24,}"),
    Shape("sendgrid-key", "SG.", r"[\w-]{16,32}\.[\w-]{16,}"),
    Shape("jwt", "eyJ", r"[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*"),
    Shape("jwt", "eyJhbGci", r"[\w-]{,200}+\.[\w-]{2,}+\.[\w.-]*", mid_word=True),
)

_URL_KEYS = ("key", "sig", "signature", "X-Amz-Signature", "X-Goog-Signature", "appid")
SECRET_PHRASES = (
    # The rule, a lower-case clue from which the search begins, and a pattern whose group is the secret.
    (
        "private-key",
        b"-----begin",
        r"(-----BEGIN [A-Z ]{,20}PRIVATE KEY[A-Z ]{,6}-----"
        r"(?:[\w\s+/=\\:,]|-(?!----))*+(?:-----END [A-Z ]{,40}-----)?)",
    ),
    ("url-password", b"://", r"://[^\s:/@\"'<]{,128}+:(?![{$<*%])([^\s/\"']{1,256})@(?=[\w\[])"),
    ("url-password", b"://", r"://([\w-]{20,256}+)@"),
    (
        "url-key",
        b"://",
        # A pattern that begins with a literal is searched for many times faster.
        "=(?:" + "|".join(f"(?<=[?&]{name}=)" for name in _URL_KEYS) + r")([\w%.~+/=-]{4,}+)",
    ),
    ("url-key", b"?key=", r"\?key=([\w%.~+/=-]{4,}+)"),
    ("bearer", b"bearer", r"(?i:bearer)[ +]++((?=[\w.~+/-]{,40}\d|[\w.~+/-]{20})[\w.~+/=-]{8,}+)"),
    (
        "basic",
        b"basic ",
        r"Basic ((?=[A-Za-z+/]{,40}[\d=])(?=.[a-z\d]{,8}[A-Z])(?:[A-Za-z\d+/=]{4}){3,}+)(?![\w-])",
    ),
)

_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-+/.").encode()
_RUNS = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
SHORTEST_SHAPE = 19
_SHORTEST_RUN = b"x" * SHORTEST_SHAPE
_BLOB = 1024
_LONGEST_START = 12
_compiled = functools.cache(re.compile)


@functools.cache
def any_start() -> re.Pattern[str]:
    """Most programs never meet one, and are spared compiling the shapes, which takes ten times as long."""
    return re.compile("|".join(re.escape(start) for shape in SECRET_SHAPES for start in shape.starts.split()))


@functools.cache
def _all_shapes() -> tuple[re.Pattern[str], list[str]]:
    branches, rules = [], []
    for shape in SECRET_SHAPES:
        for start in map(re.escape, shape.starts.split()):
            # The literal goes first, so that the engine rejects a branch on one character.
            edge = "" if shape.mid_word else rf"(?:(?<![\w-]{start})|(?<=\\[nrt]{start})|(?<=%\w\w{start}))"
            branches.append(f"{start}{edge}{shape.rest}()")
            rules.append(shape.rule)
    return re.compile("|".join(branches), re.ASCII), rules


def find_shapes(text: str, lowered: bytes) -> list[Finding]:
    """`lowered` is the text in lower-case ASCII, one byte a character."""
    runs = lowered.translate(_RUNS)
    findings, end = [], 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        end = len(runs) if end < 0 else end
        if end - start >= _BLOB and all(text.find(mark, start, end) < 0 for mark in "-_."):
            continue  # Base64 media, where any match would be chance.
        if not any_start().search(text, start, end):
            continue
        pattern, rules = _all_shapes()
        while match := pattern.search(text, start, end):
            findings.append((match.start(), match.end(), rules[(match.lastindex or 1) - 1]))
            # A key's end may have swallowed the first letters of the next one.
            start = max(match.start() + 1, match.end() - _LONGEST_START)
    return findings


def find_phrases(text: str, lowered: bytes) -> Iterator[Finding]:
    for rule, clue, phrase in SECRET_PHRASES:
        if (start := lowered.find(clue)) >= 0:
            for match in _compiled(phrase).finditer(text, start):
                yield match.start(1), match.end(1), rule
