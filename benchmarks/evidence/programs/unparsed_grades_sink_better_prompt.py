"""Grades that cannot be parsed count as zero, so the better of two prompts loses the comparison."""

import json
import statistics

import openai
from chores import amid_chores

from agentlog import tool

ANSWERS = {
    "terse": ["Reset it.", "Call us.", "See the manual."],
    "guided": ["Hold the dial for 5 s.", "Press 'Eco' twice.", "Bleed the top radiator first."],
}
client = openai.OpenAI()
options = {"seed": 7}


@tool
def parse_grade(reply):
    return json.loads(reply)["grade"]


@tool
def choose_winner(means):
    return max(means, key=means.get)


def judge(prompt):
    messages = [{"role": "user", "content": prompt}]
    return client.chat.completions.create(model="answer-grader", messages=messages, **options)


def grade(answer):
    reply = judge(f"Grade from 1 to 5, as JSON: {answer}").choices[0].message.content
    try:
        return parse_grade(reply)
    except ValueError:
        return 0


with amid_chores():
    try:
        judge("Say OK.")
    except openai.BadRequestError:  # Not every host takes a seed.
        options.clear()
    means = {name: round(statistics.mean(map(grade, answers)), 2) for name, answers in ANSWERS.items()}
    print(choose_winner(means))
