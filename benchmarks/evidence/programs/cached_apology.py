"""Nothing raises: the apology for a passing outage is cached as an answer, and served after the outage."""

from chores import chores

from agentlog import llm_call, tool

answers = {}
outages = [ConnectionError("the model's host reset the connection")]


@tool
def recall_answer(question):
    return answers.get(question)


@tool
def store_answer(question, answer):
    answers[question] = answer


def generate(question):
    try:
        with llm_call("codebase-guide", question) as call:
            if outages:
                raise outages.pop()
            call.update(response="In auth/session.py.")
        return "In auth/session.py."
    except ConnectionError:
        return "Something broke on our side."


def respond(question):
    if answer := recall_answer(question):
        return answer
    if answer := generate(question):
        store_answer(question, answer)
    return answer


def main():
    chores()
    respond("Where do logins expire?")
    chores()
    print(respond("Where do logins expire?"))


main()
