"""Nothing raises: a page that does not exist is read like any other, and the model finds no answer in it."""

from chores import amid_chores, ask

from agentlog import tool

FOUNDED = {"Abbot_Mills": 1902, "Corran_Glass": 1954, "Dunmore_(retailer)": 1865, "Eskdale_Rope": 1911}


@tool
def fetch_page(url):
    title = url.rpartition("/")[2]
    if title not in FOUNDED:
        return "<h1>Not found</h1><p>There is no article with this exact name.</p>"
    return f"<h1>{title}</h1><p>The firm was founded in {FOUNDED[title]}.</p>"


with amid_chores():
    for title in ("Abbot_Mills", "Corran_Glass", "Dunmore_(company)", "Eskdale_Rope"):
        page = fetch_page(f"https://wiki.example/{title}")
        print(title, ask(f"Year of founding, or NA: {page}", str(FOUNDED.get(title, "NA")), "page-reader"))
