"""A translation that fails while the model loads is cached as empty, and stays blank once the model is up."""

import functools

from chores import chores

from agentlog import llm_call, tool

FRENCH = {"Mind the step": "Attention à la marche", "No flash please": "Pas de flash"}
engine = {"is_loaded": False}


@tool
def load_font(name):
    if name != "DejaVu Sans":
        raise OSError(f"cannot open the font {name}")
    return name


@tool
def draw_caption(english, french, font):
    return f"{english} / {french}"


@functools.cache
def translate(phrase):
    try:
        with llm_call("gallery-translator", phrase) as call:
            if not engine["is_loaded"]:
                raise RuntimeError("the weights are still loading")
            call.update(response=FRENCH[phrase])
    except RuntimeError:
        return ""
    return FRENCH[phrase]


def pick_font():
    for name in ("Gill Sans", "Helvetica", "DejaVu Sans"):
        try:
            return load_font(name)
        except OSError:
            continue
    return None


font = pick_font()
chores()
draw_caption("Mind the step", translate("Mind the step"), font)
engine["is_loaded"] = True
chores()
draw_caption("No flash please", translate("No flash please"), font)
print(draw_caption("Mind the step", translate("Mind the step"), font))
