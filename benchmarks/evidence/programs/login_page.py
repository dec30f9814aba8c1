"""One feed redirects to a sign-in page with status 200, which parses as XML but has no channel."""

from xml.etree import ElementTree

from chores import chores

from agentlog import tool

FEEDS = ["public/releases", "public/blog", "staff/advisories", "public/status"]


@tool
def http_get(path):
    if path.startswith("staff/"):
        body = "<html><head><title>Sign in</title></head><body><form method='post'/></body></html>"
        return {"status": 200, "url": "https://sso.example.com/login", "body": body}
    items = "".join(f"<item><title>{path} no. {number}</title></item>" for number in range(1, 4))
    body = f"<rss><channel>{items}</channel></rss>"
    return {"status": 200, "url": f"https://example.com/{path}", "body": body}


def headlines(page):
    channel = ElementTree.fromstring(page["body"]).find("channel")
    return [item.findtext("title") for item in channel.iter("item")]


chores()
pages = [http_get(path) for path in FEEDS]
chores()
for page in pages:
    print(headlines(page))
