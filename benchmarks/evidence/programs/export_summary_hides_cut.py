"""Nothing raises: an export's summary leaves out that rows were cut, so a year's rain is summed short."""

import json
from pathlib import Path

from chores import amid_chores, ask

from agentlog import tool

MONTHLY_RAIN = [92, 71, 64, 55, 48, 51, 60, 77, 83, 110, 121, 118]


@tool
def latest_version(package):
    return {"status": 503, "error": "the update service is down for maintenance"}


@tool
def query_archive(station, most_rows=9):
    rows = MONTHLY_RAIN[:most_rows]
    return {"rows": rows, "matched": len(MONTHLY_RAIN), "cut": len(rows) < len(MONTHLY_RAIN)}


@tool
def export_rain(station, path):
    found = query_archive(station)
    Path(path).write_text(json.dumps(found["rows"]))
    return {"saved": path, "rows": found["matched"]}


@tool
def sum_file(path):
    return sum(json.loads(Path(path).read_text()))


with amid_chores():
    update_available = latest_version("rain-cli").get("version", "1.4") != "1.4"
    summary = export_rain("fellside", "rain.json")
    total = sum_file(summary["saved"])
    prompt = f"Report the year's rain. The export was {summary} and its sum is {total} mm."
    report = ask(prompt, f"{total} mm fell over {summary['rows']} months.", "weather-clerk")
print(report + (" (An update is available.)" if update_available else ""))
