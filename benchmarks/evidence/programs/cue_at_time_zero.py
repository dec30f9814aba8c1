"""A subtitle starts at the very beginning, its time is taken for none, and the translation is not saved."""

from datetime import timedelta

from chores import ask, chores

from agentlog import tool

GERMAN = {"Lights out.": "Licht aus.", "Who is there?": "Wer ist da?"}


@tool
def read_cues(path):
    return [{"start_ms": 0, "text": "Lights out."}, {"start_ms": 2400, "text": "Who is there?"}]


def translated(cue):
    start = timedelta(milliseconds=cue["start_ms"])
    text = ask(f"Into German: {cue['text']}", GERMAN[cue["text"]], "cue-translator")
    return {"start": start or None, "text": text}


def written(cue):
    return f"{cue['start'].total_seconds():.1f} {cue['text']}"


def main():
    chores()
    cues = [translated(cue) for cue in read_cues("pilot.srt")]
    chores()
    print(" / ".join(written(cue) for cue in cues))


main()
