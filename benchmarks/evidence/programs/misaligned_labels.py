"""A model's grades are numbered from zero and their rows are not, so assigning them leaves gaps."""

import json

import pandas as pd
from chores import ask, chores

from agentlog import tool

ANSWERS = ["Quick delivery", None, "Box was damaged", "Friendly driver", None, "Too expensive"]


@tool
def survey_answers(survey):
    return [{"respondent": f"R-{70 + place}", "comment": text} for place, text in enumerate(ANSWERS)]


def graded(survey):
    answers = pd.DataFrame(survey_answers(survey)).dropna()
    reply = ask(f"Give each 1 to 5 stars: {answers['comment'].tolist()}", "[5, 1, 4, 2]", "comment-grader")
    return answers.assign(stars=pd.Series(json.loads(reply)))


def histogram(answers):
    return answers["stars"].astype(int).value_counts().sort_index().to_dict()


def main():
    chores()
    answers = graded("delivery-march")
    chores()
    print(histogram(answers))


main()
