"""How a switch is spelled. Apart from the settings so that an import with agentlog off stays cheap."""

_ON = ("true", "t", "1", "yes", "y", "on", "enable", "enabled")
_OFF = ("false", "f", "0", "no", "n", "off", "disable", "disabled", "none", "null", "never")


def unquoted(text: str) -> str:
    """Env files and Windows shells leave spaces, quotes and comments in the value."""
    return text.expandtabs(1).partition(" #")[0].strip().strip("\"'\u2018\u2019\u201c\u201d").strip()


def parse_switch(text: str) -> bool | None:
    word = unquoted(text).lower()
    return True if word in _ON else False if word in _OFF else None
