"""The regex expects lower case although the prompt asked for SCORE:."""

import re

from chores import ask

reply = ask("Grade this essay. Reply exactly 'SCORE: <n>'.", "SCORE: 87")
m = re.search(r"score: (\d+)", reply)
print(int(m.group(1)))
