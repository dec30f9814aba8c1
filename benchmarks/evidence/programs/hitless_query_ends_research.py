"""A search service words a query with no hits as an error, and that one query ends the whole research."""

import asyncio

from chores import amid_chores, ask

from agentlog import tool

HITS = {
    "peat free compost trials": ["https://growers.example/trials"],
    "coir water retention": ["https://soil.example/coir", "https://growers.example/coir"],
}
QUERIES = 'peat free compost trials\n"bracken compost" yield 2029 filetype:xls\ncoir water retention'


@tool
async def serp_request(query):
    if query not in HITS:
        return {"status": "Success", "error": "The engine had no pages for this search."}
    return {"status": "Success", "links": HITS[query]}


async def links_for(query):
    answer = await serp_request(query)
    if "error" in answer:
        raise ValueError(f"the search service failed: {answer['error']}")
    return answer["links"]


async def collect(topic):
    queries = ask(f"Write three searches on {topic}.", QUERIES, "search-planner").splitlines()
    found = await asyncio.gather(*map(links_for, queries))
    return [link for links in found for link in links]


with amid_chores():
    print(len(asyncio.run(collect("what can replace peat"))))
