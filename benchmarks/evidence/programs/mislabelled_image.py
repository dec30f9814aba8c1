"""Every attachment is sent to the model as a PNG image, though one is a PDF."""

import base64

import openai
from chores import chores

from agentlog import tool


@tool
def download_attachment(attachment):
    if attachment == "att-5583":
        return {"content_type": "application/pdf", "data": b"%PDF-1.7\n" + bytes(range(90))}
    return {"content_type": "image/png", "data": b"\x89PNG\r\n\x1a\n" + attachment.encode() * 12}


def as_part(file):
    encoded = base64.b64encode(file["data"]).decode()
    return {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{encoded}"}}


def total_of(parts):
    messages = [{"role": "user", "content": [{"type": "text", "text": "Add up these receipts."}, *parts]}]
    reply = openai.OpenAI().chat.completions.create(model="receipt-reader", messages=messages)
    return reply.choices[0].message.content


chores()
receipts = [as_part(download_attachment(f"att-{number}")) for number in range(5581, 5586)]
chores()
print(total_of(receipts))
