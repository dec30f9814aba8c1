"""One reply lacks the required key."""

import json

from chores import ask

rs = [json.dumps({"name": f"N{i}", "email": f"n{i}@example.org"}) for i in range(7)]
rs[4] = '{"name": "N4"}'
rows = [
    json.loads(ask(f"JSON with name and email (both required): N{i} n{i}@example.org", r))
    for i, r in enumerate(rs)
]
print([r["email"] for r in rows])
