"""An evaluation has a judge grade answers A (right) or B (wrong), and reports the accuracy."""

import re

import openai
from chores import chores

from agentlog import tool

SAMPLES = [
    {"question": "Which is the longest river in France?", "gold": "Loire", "given": "the Loire"},
    {"question": "Which is the capital of Canada?", "gold": "Ottawa", "given": "Toronto"},
    {"question": "How many strings has a cello?", "gold": "four", "given": "six"},
]


@tool
def grade_letter(judgement):
    found = re.search("[AB]", judgement)
    return found[0] if found else "unknown"


def judge(sample):
    prompt = "Grade A if right, B if wrong. {question} Expected: {gold}. Given: {given}.".format(**sample)
    messages = [{"role": "user", "content": prompt}]
    reply = openai.OpenAI().chat.completions.create(model="quiz-judge", messages=messages)
    return grade_letter(reply.choices[0].message.content)


chores()
grades = [judge(sample) for sample in SAMPLES]
chores()
print(f"{grades.count('A')} of {len(grades)} right")
