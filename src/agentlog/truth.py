"""How a switch is spelled. Apart from the settings so that an import with agentlog off stays cheap."""


def parse_switch(text: str) -> bool | None:
    word = text.strip().strip("\"'").lower()
    if word in ("true", "1", "yes", "on"):
        return True
    if word in ("false", "0", "no", "off"):
        return False
    return None
