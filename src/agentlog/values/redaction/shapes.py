"""Secrets that their own form gives away."""

import functools
import re
import string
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
    Shape("gitlab-token", "glpat- glptt- glrt- gldt- gloas- glagent- glcbt- glft- glsoat-", r"[\w.-]{16,}"),
    Shape("aws-key", "AKIA ASIA ABIA ACCA", r"[A-Z\d]{16}(?![A-Z])" + _END, mid_word=True),
    Shape("google-key", "AIza", r"[\w-]{30}" + _END, mid_word=True),
    Shape("google-token", "ya29. GOCSPX-", r"[\w.-]{20,}"),
    Shape("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"[\w-]{15,}"),
    Shape("slack-webhook", "hooks.slack.com/services/ hooks.slack.com/triggers/", r"[\w/]{20,}"),
    Shape("discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d++/[\w-]{20,}"),
    Shape("telegram-token", "AA", r"(?<=\d{6}:AA)[\w-]{33}(?![\w-])"),
    Shape(
        "stripe-key",
        "sk_live_ sk_test_ rk_live_ rk_test_ sk_prod_ rk_prod_ whsec_",
        r"[A-Za-z\d]{12,}",
        mid_word=True,
    ),
    Shape("huggingface-token", "hf_", r"[A-Za-z\d]{30,}"),
    Shape("api-key", "gsk_ xai- pplx- r8_ fw_ csk- npm_ dop_v1_ shpat_", r"[A-Za-z\d]{24,}"),
    Shape("api-key", "nvapi- tvly- pcsk_ lsv2_ pypi-AgE", _MIXED + r"[\w-]{24,}"),
    Shape(
        "api-key", "doo_v1_ dor_v1_ shpca_ shppa_ shpss_ lin_api_ ntn_ pnu_ pul- sntryu_", r"[A-Za-z\d]{32,}"
    ),
    Shape("api-key", "glsa_ glc_ hvs. hvb. dp.pt. PMAK- xkeysib- sgp_ sq0atp-", _MIXED + r"[\w+/=-]{22,}"),
    Shape("api-key", "pscale_tkn_ pscale_pw_ sntrys_ rubygems_ HRKU- dckr_pat_", _MIXED + r"[\w+/=.-]{24,}"),
    Shape("api-key", "ops_eyJ fo1_ fm2_ dt0c01. eyJrIjoi bedrock-api-key- api_org_", r"[\w+/.-]{32,}=*"),
    Shape("api-key", "AKCp LTAI EZAK shippo_live_ rdme_", r"[A-Za-z\d]{20,100}+(?![\w+/])"),
    Shape("airtable-token", "pat", r"[A-Za-z\d]{14}\.[a-f\d]{64}"),
    Shape("databricks-token", "dapi", r"[a-f\d]{32}"),
    Shape("aws-key", "ABSK", r"[A-Za-z\d+/]{100,300}+=*"),
    Shape("age-key", "AGE-SECRET-KEY-1", r"[A-Z\d]{58}"),
    Shape("sendgrid-key", "SG.", r"[\w-]{16,32}\.[\w-]{16,}"),
    Shape("jwt", "eyJ", r"[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*"),
    Shape("jwt", "eyJhbGci", r"[\w-]{,200}+\.[\w-]{2,}+\.[\w.-]*", mid_word=True),
)

_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-+/.").encode()
_RUNS = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
SHORTEST_SHAPE = 19
_SHORTEST_RUN = b"x" * SHORTEST_SHAPE
_BLOB = 1024
_LONGEST_START = 12


@functools.cache
def _any_start() -> re.Pattern[str]:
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


def starts_a_shape(word: str) -> bool:
    return _any_start().match(word) is not None


def may_hold_shape(text: str) -> bool:
    return _SHORTEST_RUN in text.encode("ascii", "replace").translate(_RUNS)


def find_shapes(text: str, lowered: bytes) -> list[Finding]:
    """`lowered` is the text in lower-case ASCII, one byte a character."""
    runs = lowered.translate(_RUNS)
    findings, end = [], 0
    while (start := runs.find(_SHORTEST_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        end = len(runs) if end < 0 else end
        if end - start >= _BLOB and all(text.find(mark, start, end) < 0 for mark in "-_."):
            continue  # Base64 media, where any match would be chance.
        if not _any_start().search(text, start, end):
            continue
        pattern, rules = _all_shapes()
        while match := pattern.search(text, start, end):
            findings.append((match.start(), match.end(), rules[(match.lastindex or 1) - 1]))
            # A key's end may have swallowed the first letters of the next one.
            start = max(match.start() + 1, match.end() - _LONGEST_START)
    return findings
