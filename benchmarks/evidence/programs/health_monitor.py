"""A datetime is not serialisable; the probe rightly reports a 503."""

import json
from datetime import datetime

from agentlog import tool


@tool
def probe(site):
    return {"site": site, "status": 503 if site == "shop" else 200}


results = [probe(s) for s in ["www", "api", "shop", "docs", "blog"]]
print(json.dumps({"at": datetime.now(), "results": results}))
