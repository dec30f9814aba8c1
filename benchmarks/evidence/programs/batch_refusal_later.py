"""One of a batch of replies is a refusal."""

import re

from chores import ask

replies = [f'{{"score": {60 + i}}}' for i in range(8)]
replies[3] = "I can't help with that request."
outs = [ask(f"Score essay {i} as JSON", r) for i, r in enumerate(replies)]
scores = []
for o in outs:
    m = re.search(r"\d+", o)
    scores.append(int(m.group()) if m else None)
print(sum(scores))
