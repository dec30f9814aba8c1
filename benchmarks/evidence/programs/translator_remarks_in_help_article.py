"""A help site has a changed article translated, and publishes the result as a revision."""

import openai
from chores import chores

from agentlog import tool

articles = {("reset-router", "en"): "Hold the rear button for ten seconds."}
BRIEF = "Translate the article into Italian. Keep its markup, and account for your choice of terms."


@tool
def fetch_article(slug, locale):
    return articles[slug, locale]


@tool
def publish_revision(slug, locale, body):
    articles[slug, locale] = body
    return {"revision": 58, "state": "approved"}


def localise(slug):
    source = fetch_article(slug, "en")
    messages = [{"role": "system", "content": BRIEF}, {"role": "user", "content": source}]
    reply = openai.OpenAI().chat.completions.create(model="help-translator", messages=messages)
    publish_revision(slug, "it", reply.choices[0].message.content.strip())


chores()
localise("reset-router")
chores()
print(articles["reset-router", "it"])
