"""A template is sent unfilled, and the model's puzzled reply is parsed as a number."""

from chores import ask, chores

PROMPT = "How many stars does this review give? Answer with one digit.\nReview: {review}"


def stars(review):
    answer = ask(PROMPT, "I don't see any review in your message.", model="rater")
    chores()
    return int(answer)


chores()
print(stars("Lovely kettle, four stars."))
