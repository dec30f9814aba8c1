"""An archive renders a scanned invoice, has a vision model read it, and gives it a title."""

import base64
import struct
import zlib

import openai
from chores import chores

from agentlog import tool

client = openai.OpenAI()


def png(width, height):
    head = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + b"\xff" * -(-width // 8)) * height)
    parts = [
        len(c[4:]).to_bytes(4, "big") + c + zlib.crc32(c).to_bytes(4, "big") for c in (head, pixels, b"IEND")
    ]
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(parts)).decode()


@tool
def render_page(file, width, height, longest_side=420):
    scale = min(1, longest_side / max(width, height))
    size = round(width * scale), round(height * scale)
    return {"width": size[0], "height": size[1], "url": f"data:image/png;base64,{png(*size)}"}


def complete(model, content):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": content}])
    return reply.choices[0].message.content


chores()
page = render_page("scan-0212.pdf", 2480, 3508)
picture = {"type": "image_url", "image_url": {"url": page["url"]}}
text = complete("page-reader", [{"type": "text", "text": "Transcribe this page."}, picture])
title = complete("title-writer", f"Give this document a title:\n{text}")
chores()
print(title)
