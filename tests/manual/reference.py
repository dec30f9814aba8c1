"""The generated pages. Each function yields its page's paragraphs."""

from tests.manual import api_page, commands_page, servers_page, settings_page
from tests.pages import GENERATED_MARK, ROOT

FOLDER = ROOT / "docs" / "reference"
GENERATED = {
    "api.md": api_page.paragraphs,
    "commands.md": commands_page.paragraphs,
    "servers.md": servers_page.paragraphs,
    "settings.md": settings_page.paragraphs,
}


def page(name):
    return "\n\n".join(filter(None, [GENERATED_MARK, *GENERATED[name]()])) + "\n"
