"""Small programs that crash. `MENDED` gives a line of the patch, and `DECLINED` a phrase of the reason."""

# ruff: noqa: E501 (a program a line)

PRELUDE = """\
from agentlog import tool


@tool
def fetch(value):
    return value


"""

# By rule. Once patched, each program must run to its end, where it asserts its own answer.
MENDED = {
    "near-miss key": [
        ('row = fetch({"user_name": "ada"})\nprint(row["userName"])\nassert row["userName"] == "ada"', 'row["user_name"]'),
        ("row = fetch({'é': 1, 'score': 2})\nassert f\"é{row['scroe']}\" == 'é2'", "row['score']"),
        ('assert fetch({"a": {"Total": 2}})["a"]["total"] == 2', '["Total"]'),
        ('import json\ntext = fetch(\'{"answer": 4}\')\nassert json.loads(text)["anwser"] == 4', '["answer"]'),
        ('KEY = "adress"\ndef f(row):\n    return row[KEY]\nassert f({"address": 1}) == 1', 'KEY = "address"'),
        ('page = fetch({"results": [1, 2]})\nassert [one for one in page["result"]] == [1, 2]', '["results"]'),
        ('rows = fetch([{"price": 1}, {"price": 2}])\nassert sum(r["prices"] for r in rows) == 3', 'r["price"]'),
        ('d = {"count": 1}\nd["Count"] += 1\nassert d.pop("count") == 2', 'd["count"] += 1'),
        ('import pandas as pd\nt = pd.DataFrame({"g": [1], "Revenue ": [2]})\nassert (\n    t\n    .groupby("g")["revenue"]\n    .sum()[1] == 2\n)', '["Revenue "]'),
        ('import pandas as pd\nt = pd.DataFrame({"g": [1], "unit_cost": [2]})\nassert t[["g", "unit cost"]].size == 2', '"unit_cost"'),
        ('import pandas as pd\nt = pd.DataFrame({"region": [1]})\nassert len(t.sort_values(by="Region")) == 1', 'by="region"'),
    ],
    "key in an envelope": [('r = fetch({"ok": 1, "data": {"id": 7}})\nassert r["id"] + r["ok"] == 8', 'r["data"]["id"] + r["ok"]')],
    "untidy key": [
        ('SCORES = {"positive": 1}\nlabel = fetch("Positive\\n")\nassert SCORES[label] == 1', "label.strip().lower()"),
        ('names = {"7": "ada"}\nuser = fetch(7)\nassert names[user] == "ada"', "names[str(user)]"),
    ],
    "template field": [
        ('T = \'Rate {text} as {"score": 1}\'\nassert T.format(text="it") == \'Rate it as {"score": 1}\'', '{{"score": 1}}'),
        ('assert "Hi {name}".format(nmae="Ada") == "Hi Ada"', 'name="Ada"'),
    ],
    "key as attribute": [('r = fetch({"user": {"name": "ada"}})\nassert r.user.name.upper() == "ADA"', 'r["user"]["name"].upper()')],
    "attribute as key": [
        ('from openai.types.chat.chat_completion import Choice\nc = Choice(index=0, finish_reason="stop", message={"role": "assistant", "content": "hi"})\nassert c["message"]["content"] == "hi"', "c.message.content"),
    ],
    "unparsed JSON": [
        ('call = fetch({"arguments": \'{"a": 1}\'})\nargs = call["arguments"]\nassert args["a"] == args.get("a")', 'args = json.loads(call["arguments"])'),
        ('def add(a):\n    return a\ntext = fetch(\'{"a": 1}\')\nassert add(**text) == 1', "text = json.loads(fetch("),
        ('def run(args):\n    return args.get("a")\ntext = fetch(\'{"a": 1}\')\nassert run(text) == 1', "run(json.loads(text))"),
    ],
    "missing await": [('import asyncio\nasync def get():\n    return {"a": 1}\nasync def main():\n    row = get()\n    return row["a"]\nassert asyncio.run(main()) == 1', "row = await get()")],
    "near-miss attribute": [
        ("class A:\n    def __init__(self):\n        self.max_tokens = 3\nassert A().maxTokens == 3", "A().max_tokens"),
        ('assert (\n    fetch("ab")\n    .strip()\n    .startwith("a")\n)', ".startswith("),
        ('import json\nassert json.laods("1") == 1', "json.loads("),
    ],
    "missing import": [("assert math.floor(1.5) == 1", "+import math")],
    "near-miss name": [("def f(result):\n    return reslut + reslut\nassert f(1) == 2", "result + result")],
    "near-miss keyword": [
        ("def f(max_results):\n    return max_results\nassert f(max_result=2) == 2", "f(max_results=2)"),
        ("from dataclasses import dataclass\n@dataclass\nclass A:\n    user_id: int\nassert A(userId=1).user_id", "A(user_id=1)"),
    ],
    "wrapped JSON": [
        ('import json\ntext = fetch(\'```json\\n{"a": {"b": 1}}\\n```\')\nassert json.loads(text)["a"] == {"b": 1}', 'text[text.index("{")'),
        ('import json\nassert json.loads(fetch(\'I would be glad to. For a@example.com: {"a": 1}\'))', "re.search("),
        ('import json\nassert len(json.loads(fetch(\'Here: [{"a": 1}] Enjoy!\'))) == 1', "re.search("),
        ('import json\ndef f(text):\n    try:\n        return json.loads(text)\n    except ValueError as e:\n        raise RuntimeError("bad") from e\nassert f(\'See [1]: {"a": 1}\') == {"a": 1}', "text.rindex("),
        ('from pydantic import BaseModel\nclass A(BaseModel):\n    a: int\ntext = fetch(\'Sure! {"a": 1}\')\nassert A.model_validate_json(text).a == 1', "text.rindex("),
    ],
    "parsed twice": [('import json\nblock = fetch({"input": {"a": 1}})\nassert json.loads(block["input"])["a"] == 1', 'assert block["input"]["a"]')],
    "number joined to text": [('n = fetch(3)\nassert "Got " + n + " rows" == "Got 3 rows"', "str(n)")],
    "number as text": [
        ('row = fetch({"n": "3"})\nn = row["n"]\nassert n + 1 == 4 and n > 2', 'n = int(row["n"])'),
        ('total = 0\nfor row in fetch([{"x": "2"}, {"x": "2.5"}]):\n    total += row["x"]\nassert total == 4.5', 'float(row["x"])'),
        ('def f(score):\n    return 0 <= score <= 1\nassert f(fetch("1"))', "float(score)"),
        ('rows = fetch([{"qty": "2"}, {"qty": 3}])\nassert sum(r["qty"] for r in rows) == 5', 'int(r["qty"])'),
        ('xs = fetch(["1.5", "2"])\nassert sum(xs) == 3.5', "map(float, xs)"),
        ('def f(k):\n    return [1, 2, 3][:k]\nassert f(fetch("2")) == [1, 2]', "[:int(k)]"),
        ('def f(x):\n    return f"{x:.1f}"\nassert f(fetch("2.25")) == "2.2"', "float(x)"),
    ],
    "loose validator": [
        ('@tool\ndef validate(s):\n    return s >= 0\ndef use(v):\n    if not 0 <= v <= 1:\n        raise ValueError(v)\nfor s in (0, 1, 1.5):\n    if validate(s):\n        use(s)', "return 0 <= s <= 1"),
        ('def is_valid(row):\n    if row["age"] < 0:\n        return False\n    return True\ndef use(age):\n    assert age < 150\nrow = fetch({"age": 150})\nif is_valid(row):\n    use(row["age"])', 'row["age"] < 0 or row["age"] >= 150'),
        ('TOP = 5\ndef check(n):\n    return 1 <= n <= 10\ndef use(n):\n    if n > TOP:\n        raise ValueError\nn = fetch(7)\nif check(n):\n    use(n)', "1 <= n <= TOP"),
        ('def check(n):\n    return n >= 0\ndef use(n):\n    if n <= 0:\n        raise ValueError\nn = fetch(0)\nif check(n):\n    use(n)', "return n > 0"),
    ],
}  # fmt: skip

DECLINED = [
    ("user_ids = [1, 2]\nprint('deleting', user_id)", "may be meant as one of `user_ids`"),
    (
        """import json\nreply = 'I cannot grade this. A reply is like {"score": 1}.'\njson.loads(reply)""",
        "reads as a refusal",
    ),
    ("import json\njson.loads(fetch('Not approved. If it were: {\"ok\": true}'))", "or a supposition"),
    ('row = fetch({"user_id": 1, "UserID": 2})\nrow["userid"]', "cannot say which"),
    ('for row in fetch([{"id": 1, "sum": 1}, {"id": 2, "Sum": 2}]):\n    row["sum"]', "may be bad data"),
    ('row = fetch({"data": 1})\nrow["date"]', "is not enough"),
    ('row = fetch({"line1": 1})\nrow["line2"]', "is not enough"),
    ('row = fetch({"price_cents": 1})\nrow["price"]', "is not enough"),
    ('row = fetch({"county": 1})\nrow["country"]', "is not enough"),
    ('row = fetch({"emails": ["a"]})\nrow["email"].lower()', "holds a list"),
    ('row = {"totals": 1}\nif not row:\n    row["total"] = 2\nrow["total"]', "sets 'total' itself"),
    ('x = fetch("1.204,50")\nx / 2', "not plainly a number"),
    ('for row in fetch([{"n": "2"}, {"n": "N/A"}]):\n    row["n"] - 1', "not plainly a number"),
    ('import json\njson.loads(fetch(\'[{"a": 1}, {"b\'))', "one whole JSON value"),
    ('import json\njson.loads(fetch("As [1] says, no."))', "one whole JSON value"),
    ('import json\njson.loads(fetch(\'{"a": 1} or {"a": 2}\'))', "one whole JSON value"),
    ("import json\nbody = fetch(b'Sure {\"a\": 1}')\njson.loads(body)", "is not enough"),
    ("row = fetch(None)\nrow.name", "is not enough"),
    ("def use(v):\n    if v > 1:\n        raise ValueError(v)\nuse(fetch(1.5))", "is not enough"),
    ('text = fetch("plain")\ntext["a"]', "is not enough"),
]
