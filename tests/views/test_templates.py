import pytest

from agentlog.analysis.checks.templates import unfilled


@pytest.mark.parametrize(
    ("text", "placeholder"),
    [
        ("Summarise this review: {review}", "{review}"),
        ("Hello {{ user.name }}, welcome.", "{{ user.name }}"),
        ("You work for ${company}.", "${company}"),
        ("Summarise this JSON: {payload}", "{payload}"),
        ("Respond in JSON {format_instructions}", "{format_instructions}"),
        ("Dear %(name)s,", "%(name)s"),
        ('Answer in JSON format, as {"score": 1}.\n\nContext:\n{context}', "{context}"),
        ("Reply in JSON format.\nQuestion: {question}", "{question}"),
        ('Classify the ticket "{ticket}" by urgency.', "{ticket}"),
        ("<document>{document}</document>", "{document}"),
    ],
)
def test_a_placeholder_in_prose_is_found(text, placeholder):
    assert unfilled(text) == placeholder


@pytest.mark.parametrize(
    "text",
    [
        'Reply as {"name": "Ann", "tags": {}}',
        'Reply with {"greeting": "{name}"}',
        "Fix this:\n```python\ntext = '''\nHello {name}\n'''\n```",
        "What does `{name}` mean here?",
        'Why does print(f"Hello {name}") fail?',
        'Explain: "Hi {name}".format(name=x)',
        "import {useState} from 'react'",
        "const {data} = await load()",
        "echo ${HOME}",
        "<h1>{title}</h1>",
        "Call GET /users/{user_id}/orders",
        r"Simplify \frac{ab}{cd} and x^{nk}",
        "Use the format: {name} - {age}",
        "Reply with JSON {total}",
        "Output (replace placeholders):\n<plan>\n{plan}\n</plan>\n\n<category>\n{category}\n</category>",
        "Is {x} a subset of {a, b}?",
    ],
)
def test_braces_of_code_json_and_examples_are_not_placeholders(text):
    assert unfilled(text) is None
