"""Bugs that start in what a model wrote."""

from benchmarks.evidence.cases import Case
from tests.model_server import Say, call

_HALF_A_QUERY = "SELECT city FROM trips GROUP BY city HAVING SUM(km) >"

CASES = {
    "refused_summary": Case(
        {
            "a message has no content": "AttributeError & None & strip",
            "the model refused": "case-writer & cannot help with opening",
            "what it was asked": "lockbox without the code",
        },
        "case-writer",
        ["read_case"],
        turns=[Say(refusal="I cannot help with opening what belongs to someone else.")],
    ),
    "broken_stream": Case(
        {
            "the query is not whole": "OperationalError & incomplete input",
            "where the model's reply stopped": "sql-writer & HAVING SUM(km) >",
        },
        "sql-writer",
        ["describe_table"],
        "[('Bern',)]",
        [Say(_HALF_A_QUERY, then="end"), f"{_HALF_A_QUERY} 500"],
    ),
    "joined_subtitles": Case(
        {
            "there are too few lines": "ValueError & argument 2 is shorter",
            "the model made one line": "subtitler & Had I known, I would have walked",
            "of these two cues": "avais su & je serais venu",
        },
        "subtitler",
        ["load_cues"],
    ),
    "nested_arguments": Case(
        {
            "the filters are text": "AttributeError & str & items",
            "the model wrote them": "letting-agent & filters & city:Graz",
        },
        "letting-agent",
        right="['FL-19']",
        turns=[call("search_flats", filters='{"city": "Graz", "rooms": 3}', limit=5)],
    ),
}
