"""A browsing agent writes its actions as calls, which the browser's interpreter runs."""

import ast

from chores import amid_chores, ask

from agentlog import tool

ACTIONS = {"visit", "press", "tell_user"}
REPLY = """I have what I need.
```python
tell_user('Writing up the kiln comparison')
notes = 'Gas kilns fire faster; electric kilns cost less.'
open('kilns.md', 'w').write(notes)
```"""


@tool
def visible_text(url):
    return "Kilns compared. Gas: 7 hours a firing. Electric: 11 hours, at half the price."


@tool
def run_browser_actions(code):
    done = []
    for statement in ast.parse(code).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name(name))) if name in ACTIONS:
                done.append(name)
            case _:
                raise SyntaxError(f"line {statement.lineno} is not a browser action")
    return done


def browse(task, url):
    prompt = f"Reply with calls to {', '.join(sorted(ACTIONS))}.\n{task}\n{visible_text(url)}"
    reply = ask(prompt, REPLY, model="web-walker")
    return run_browser_actions(reply.split("```python\n")[1].split("```")[0])


with amid_chores():
    print(browse("Sum up the article and keep the notes.", "https://clay.example/kilns"))
