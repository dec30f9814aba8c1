"""An analytics agent checks one of its findings with a query against the customer's warehouse."""

import openai
from chores import amid_chores

from agentlog import tool


@tool
def describe_warehouse(project):
    return {"engine": "SQL Server", "tables": {"dbo.hires": ["depot", "days_late"]}}


@tool
def query_warehouse(sql):
    if "`" in sql:
        raise RuntimeError("error 102: the statement does not parse near '`'")
    return [[61]]


def verify(finding, warehouse):
    prompt = f"Write one query that counts the rows behind: {finding}\nTables: {warehouse['tables']}"
    reply = openai.OpenAI().chat.completions.create(
        model="insight-checker", messages=[{"role": "user", "content": prompt}]
    )
    return query_warehouse(reply.choices[0].message.content)[0][0]


with amid_chores():
    print(verify("Many van hires come back late.", describe_warehouse("van-hire")))
