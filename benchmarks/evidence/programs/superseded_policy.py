"""Nothing raises: the closest passage is from a policy that has been replaced, and its figure is paid."""

from chores import ask, chores

from agentlog import tool

PASSAGES = [
    {"text": "The daily meal allowance abroad is 45 euros.", "doc": "travel-2027", "state": "superseded"},
    {"text": "Abroad, staff may claim 62 euros a day for food.", "doc": "travel-2031", "state": "in force"},
    {"text": "Receipts are due within thirty days.", "doc": "expenses-2030", "state": "in force"},
]


@tool
def nearest_passages(question):
    return PASSAGES


@tool
def trip_days(trip):
    return 7


@tool
def pay_allowance(trip, euros):
    return f"paid {euros}"


def daily_rate():
    question = "What is the daily meal allowance abroad?"
    passage = nearest_passages(question)[0]["text"]
    figure = next(word for word in passage.split() if word.isdigit())
    return int(ask(f"{passage}\n{question} Give the number only.", figure, "policy-reader"))


chores()
rate = daily_rate()
chores()
print(pay_allowance("TR-806", rate * trip_days("TR-806")))
