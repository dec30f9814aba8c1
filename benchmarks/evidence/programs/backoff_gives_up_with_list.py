"""After its last rate-limited try a helper returns a list, from which the extractor reads the usage."""

import openai
from chores import amid_chores

from agentlog import tool

client = openai.OpenAI(max_retries=0)
spent = []


@tool
def crawl(url):
    return "# Vacancies\n* Welder, Hull\n* Crane driver, Goole"


def complete_with_backoff(prompt):
    for _ in range(3):
        try:
            return client.chat.completions.create(
                model="page-extractor", messages=[{"role": "user", "content": prompt}]
            )
        except openai.RateLimitError:
            continue
    return [{"failed": True, "text": "try later"}]


def extract(url):
    response = complete_with_backoff(f"List the job titles.\n{crawl(url)}")
    spent.append(response.usage.total_tokens)
    return response.choices[0].message.content


with amid_chores():
    print(extract("https://docks.example/jobs"))
