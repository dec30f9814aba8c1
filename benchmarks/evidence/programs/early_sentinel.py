"""A silent clip is transcribed as None, which the collecting thread takes as its sign to stop."""

import queue
import threading

from chores import chores

from agentlog import tool

CLIPS = [f"voicemail-{number:02}.ogg" for number in range(1, 10)]
results, transcripts = queue.Queue(), {}


@tool
def transcribe(clip):
    if clip == "voicemail-04.ogg":
        return None
    return {"clip": clip, "text": f"Please call me back on line {clip[10:12]}."}


@tool
def flagged_clip(mailbox):
    return "voicemail-08.ogg"


def collect():
    while (result := results.get()) is not None:
        transcripts[result["clip"]] = result["text"]


def transcribe_all():
    collector = threading.Thread(target=collect)
    collector.start()
    for clip in CLIPS:
        results.put(transcribe(clip))
    results.put(None)
    collector.join()


def urgent_message(mailbox):
    return transcripts[flagged_clip(mailbox)]


chores()
transcribe_all()
chores()
print(urgent_message("front-desk"))
