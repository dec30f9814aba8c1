"""Bugs in what a model was sent."""

import re

from benchmarks.evidence.cases import Case
from tests.model_server import Fail


def _read_log(request):
    if len(request.body) > 4 * 8192:
        return Fail(400, "This model's maximum context length is 8192 tokens. Shorten the messages.")
    return "Nothing is wrong."


def _add_receipts(request):
    # "JVBER" is how a PDF starts in base64.
    if b"image/png;base64,JVBER" in request.body:
        return Fail(400, "You uploaded an unsupported image. Use PNG, JPEG, GIF or WebP.")
    return "212.40"


def _check_names(request):
    for place, offered in enumerate(request.json["tools"]):
        if not re.fullmatch(r"[a-zA-Z0-9_-]+", offered["function"]["name"]):
            return Fail(400, f"Invalid 'tools[{place}].function.name': string does not match pattern.")
    return "I can help with files, issues, meetings and the wiki."


CASES = {
    "whole_log": Case(
        {
            "the prompt is too long": "maximum context length",
            "zero lines were asked for, and many came": "tail_log & lines:0 & /basket/7000",
            "the zero is a count of errors": "count_errors & basket-api & 0",
        },
        "tail_log",
        ["count_errors"],
        "Nothing is wrong.",
        [_read_log],
    ),
    "mislabelled_image": Case(
        {
            "the provider refused an image": "unsupported image",
            "one attachment is a PDF": "download_attachment & att-5583 & application/pdf",
        },
        "download_attachment & att-5583",
        ["download_attachment"],
        turns=[_add_receipts],
    ),
    "dotted_tool_name": Case(
        {
            "a tool's name was refused": "tools[8].function.name & does not match",
            "the name, and its server": "discover_tools & calendar & events.list",
        },
        "discover_tools & calendar",
        ["discover_tools"],
        "I can help with files, issues, meetings and the wiki.",
        [_check_names],
    ),
}
