"""Search and the run list remember each run, and must never answer from a stale or lossy memory."""

import os
from urllib.parse import quote

from agentlog.journal import lookup, store
from agentlog.views.search import Query, search
from tests.dashboard.dashboard_client import serving

SOURCE = """
    import os, agentlog

    @agentlog.tool
    def lookup(name, status):
        print("Straße  und\\\\tWeg")
        return {"rows": [{"total": int(os.environ["TOTAL"])}]}

    lookup("Ada Lovelace", status="open")
    agentlog.log("checked", **{"http.method": "GET", os.environ["FIELD"]: 0.4})
"""
TERMS = [
    *("STRASSE", "e  und", "ada love", "love ada", "total=7", "name=Ada*", "status=open", "status!=ok"),
    *("tool=lookup", "result.rows.total>7", "result.rows[0].total=7", "http.method=GET", "args.name~love"),
    *("older<0.5", "newer<0.5", "ms>=0", "msg=checked", "tokens>0"),
]


def test_the_index_finds_what_reading_every_run_finds_and_sees_later_changes(project, model):
    project.launch(SOURCE, TOTAL=7, FIELD="older")
    project.launch(SOURCE, TOTAL=8, FIELD="newer")
    for launch in store.launches(project.store):
        os.utime(launch, (10**9, 10**9))  # Long enough ago that the server trusts the folder's date.
    with serving(project, model) as dashboard:
        for term in TERMS * 2:
            is_text = " " in term or term == "total=7"
            query = Query([], [term]) if is_text else Query([term])
            wanted = [step.first.span for step, _ in search(lookup.originals(project.store), query)]
            found = dashboard.get("/search?q=" + quote(f'"{term}"' if is_text else term))
            assert [row["id"] for row in found] == wanted, term
            assert bool(found) == (term not in ("love ada", "status!=ok", "tokens>0")), term
        assert 'did you mean "older"' in dashboard.ask("GET", "/search?q=oldr=1").json["error"]

        assert dashboard.get("/runs?q=suspect") == []
        dashboard.post("/runs/latest~1/note", notes="suspect")
        [noted] = dashboard.get("/runs?q=suspect")
        assert noted["notes"] == ["suspect"]
