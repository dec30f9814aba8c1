"""All that `context`, `why` and `diff` print for a few real runs, so that a change to a view shows as a diff.

After a change that is meant: scripts/test -n 0 tests/views/test_whole_output.py --inline-snapshot=fix
"""

# ruff: noqa: E501
import os
import re
from pathlib import Path

import pytest
from inline_snapshot import snapshot

from agentlog.journal import lookup
from agentlog.views.context.plan import render_context
from tests.model_server import ModelServer, call
from tests.programs import Project

PROGRAM = Path(__file__).with_name("investigations") / "billing.py"
PROSE = "I could not find that account."
LAST_REPLIES = {
    "healthy": '{"plan": "gold", "seats": 3}',
    "new_plan": '{"plan": "platinum", "seats": 3}',
    "prose": "The customer has the gold plan.",
    "tool_fails": PROSE,
    "result_cut": PROSE,
}
# What differs from one run, machine or Python to the next.
UNSTABLE = {
    r"recorded: .*": "recorded: <time>",
    r'"python":"[^"]+"': '"python":"<version>"',
    r'"self":\{"t":"JSONDecoder".*?(?=,"idx"|,"origin")': '"self":<the decoder>',
    r"(json/\w+\.py):\d+": r"\1:<line>",
    r"(?m)^(latency_ms|duration_ms) .*$": r"\1 <times>",
    r"(?<=\S)  +": "  ",  # A table's columns are as wide as its times.
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """Runs a command. Its arguments and its output call each session by the name of its case."""
    project, ids = Project(tmp_path_factory.mktemp("billing")), {}
    for case, reply in LAST_REPLIES.items():
        with ModelServer(call("lookup", customer="C-1002"), reply) as model:
            project.launch(PROGRAM.read_text(), exits=int(case != "healthy"), CASE=case, **model.environment)
        ids[case] = project.recording.session.info.id
    os.utime(project.folder / "app.py", (0, 0))  # Each launch wrote it anew.

    def command(*words):
        return stable(project.agentlog(*(ids.get(word, word) for word in words)).stdout)

    def within(case, budget):
        """What fits depends on how many tokens the session's id has, so it gets a fixed one."""
        recording = lookup.load(project.store, ids[case])
        recording.session.info.id = f"<{case}>"
        recording.sessions = {f"<{case}>": recording.session}
        return stable(render_context(recording, budget))

    def stable(text):
        for case, session in ids.items():
            text = text.replace(session, f"<{case}>")
        for pattern, instead in UNSTABLE.items():
            text = re.sub(pattern, instead, text)
        return text

    command.within = within
    return command


def test_the_context_of_a_healthy_run(printed):
    assert printed("context", "healthy") == snapshot("""\
# agentlog debug context (session: <healthy>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"span","step":1,"name":"answer","args":{"question":{"t":"str","v":"Which plan does C-1002 have?"}},"result":{"t":"str","v":"{\\"plan\\": \\"gold\\", \\"seats\\": 3}"}}
{"tag":"llm","step":2,"model":"support-model","tokens_in":12,"tokens_out":5,"offered":["lookup"],"in":"Reply in JSON.\\nWhich plan does C-1002 have?","tool_calls":[{"name":"lookup","args":{"t":"dict","v":{"customer":"C-1002"}}}]}
{"tag":"tool","step":3,"tool":"lookup","args":{"customer":{"t":"str","v":"C-1002"}},"result":{"t":"dict","v":{"customer":"C-1002","plan":"gold","seats":3}},"success":true,"asked_by":2}
{"tag":"llm","step":4,"model":"support-model","tokens_in":12,"tokens_out":5,"earlier":["system: Reply in JSON.","user: Which plan does C-1002 have?","assistant: lookup({\\"customer\\":\\"C-1002\\"})"],"offered":["lookup"],"in":"{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"gold\\", \\"seats\\": 3}","out":{"t":"str","v":"{\\"plan\\": \\"gold\\", \\"seats\\": 3}"}}
{"tag":"log","step":5,"msg":"billing","args":{"plan":{"t":"str","v":"gold"}}}
{"tag":"session","session":"<healthy>","command":"python app.py","python":"<version>"}
# 0 steps left out; whole values: agentlog show <healthy> STEP
""")


def test_the_context_of_a_value_that_the_program_does_not_know(printed):
    assert printed("context", "new_plan") == snapshot("""\
# agentlog debug context (session: <new_plan>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"error","step":6,"err":"KeyError","err_msg":"'platinum'","at":"app.py:47 invoice","code":"return PRICES[account[\\"plan\\"]] * account[\\"seats\\"]","locals":{"PRICES":{"t":"dict","v":{"gold":40,"silver":25}},"account[\\"plan\\"]":{"t":"str","v":"platinum"},"account":{"t":"dict","v":{"plan":"platinum","seats":3}},"account[\\"seats\\"]":{"t":"int","v":3},"text":{"t":"str","v":"{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"}},"callers":[{"at":"app.py:50 <module>","code":"print(invoice(answer(\\"Which plan does C-1002 have?\\")))","locals":{"TOOLS":{"t":"list","v":[{"type":"function","function":{"name":"lookup","parameters":{"type":"object"}}}]},"CASE":{"t":"str","v":"new_plan"}},"locals_left_out":1}],"origin":[{"var":"account[\\"plan\\"]","step":3,"by":"equal","path":".plan"},{"var":"account","step":4,"by":"equal"},{"var":"account[\\"seats\\"]","step":4,"by":"container","path":".seats"},{"var":"text","step":4,"by":"equal"}]}
{"tag":"span","step":1,"name":"answer","args":{"question":{"t":"str","v":"Which plan does C-1002 have?"}},"result":{"t":"str","v":"{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"}}
{"tag":"llm","step":2,"model":"support-model","tokens_in":12,"tokens_out":5,"offered":["lookup"],"in":"Reply in JSON.\\nWhich plan does C-1002 have?","tool_calls":[{"name":"lookup","args":{"t":"dict","v":{"customer":"C-1002"}}}]}
{"tag":"tool","step":3,"tool":"lookup","args":{"customer":{"t":"str","v":"C-1002"}},"result":{"t":"dict","v":{"customer":"C-1002","plan":"platinum","seats":3}},"success":true,"asked_by":2}
{"tag":"llm","step":4,"model":"support-model","tokens_in":12,"tokens_out":5,"earlier":["system: Reply in JSON.","user: Which plan does C-1002 have?","assistant: lookup({\\"customer\\":\\"C-1002\\"})"],"offered":["lookup"],"in":"{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"platinum\\", \\"seats\\": 3}","out":{"t":"str","v":"{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"},"origin":[{"var":"in","step":3,"by":"request"}]}
{"tag":"log","step":5,"msg":"billing","args":{"plan":{"t":"str","v":"platinum"}}}
{"tag":"session","session":"<new_plan>","command":"python app.py","python":"<version>"}
# 0 steps left out; whole values: agentlog show <new_plan> STEP
""")


def test_the_context_within_a_small_budget(printed):
    assert printed.within("new_plan", 300) == snapshot("""\
# agentlog debug context (session: <new_plan>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"error","step":6,"err":"KeyError","err_msg":"'platinum'","at":"app.py:47 invoice","code":"return PRICES[account[\\"plan\\"]] * account[\\"seats\\"]","locals":{"PRICES":{"t":"dict","v":{"gold":40,"silver":25}},"account[\\"plan\\"]":{"t":"str","v":"platinum"},"account":{"t":"dict","v":{"plan":"platinum","seats":3}},"account[\\"seats\\"]":{"t":"int","v":3},"text":{"t":"str","v":"{\\"plan\\": \\"platinum\\", \\"seat…","n":32}},"origin":[{"var":"account[\\"plan\\"]","step":3,"by":"equal","path":".plan"},{"var":"account","step":4,"by":"equal"}]}
{"tag":"llm","step":4,"model":"support-model","out":{"t":"str","v":"{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"},"origin":[{"var":"in","step":3,"by":"request"}]}
# 4 steps left out: agentlog steps <new_plan>
""")


def test_the_context_of_prose_where_json_was_expected(printed):
    assert printed("context", "prose") == snapshot("""\
# agentlog debug context (session: <prose>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"error","step":5,"err":"JSONDecodeError","err_msg":"Expecting value: line 1 column 1 (char 0)","at":"app.py:45 invoice","code":"account = json.loads(text)","locals":{"text":{"t":"str","v":"The customer has the gold plan."}},"raised_at":"json/decoder.py:<line> JSONDecoder.raw_decode","callers":[{"at":"app.py:50 <module>","code":"print(invoice(answer(\\"Which plan does C-1002 have?\\")))","locals":{"TOOLS":{"t":"list","v":[{"type":"function","function":{"name":"lookup","parameters":{"type":"object"}}}]},"PRICES":{"t":"dict","v":{"gold":40,"silver":25}},"CASE":{"t":"str","v":"prose"}}}],"origin":[{"var":"text","step":4,"by":"equal"}]}
{"tag":"span","step":1,"name":"answer","args":{"question":{"t":"str","v":"Which plan does C-1002 have?"}},"result":{"t":"str","v":"The customer has the gold plan."}}
{"tag":"llm","step":2,"model":"support-model","tokens_in":12,"tokens_out":5,"offered":["lookup"],"in":"Reply in JSON.\\nWhich plan does C-1002 have?","tool_calls":[{"name":"lookup","args":{"t":"dict","v":{"customer":"C-1002"}}}]}
{"tag":"tool","step":3,"tool":"lookup","args":{"customer":{"t":"str","v":"C-1002"}},"result":{"t":"dict","v":{"customer":"C-1002","plan":"gold","seats":3}},"success":true,"asked_by":2}
{"tag":"llm","step":4,"model":"support-model","tokens_in":12,"tokens_out":5,"earlier":["system: Reply in JSON.","user: Which plan does C-1002 have?","assistant: lookup({\\"customer\\":\\"C-1002\\"})"],"offered":["lookup"],"in":"{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"gold\\", \\"seats\\": 3}","out":{"t":"str","v":"The customer has the gold plan."},"origin":[{"var":"in","step":3,"by":"request"}]}
{"tag":"session","session":"<prose>","command":"python app.py","python":"<version>"}
# 0 steps left out; whole values: agentlog show <prose> STEP
""")


def test_the_context_of_a_tool_that_failed(printed):
    assert printed("context", "tool_fails") == snapshot("""\
# agentlog debug context (session: <tool_fails>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"error","step":5,"err":"JSONDecodeError","err_msg":"Expecting value: line 1 column 1 (char 0)","at":"app.py:45 invoice","code":"account = json.loads(text)","locals":{"text":{"t":"str","v":"I could not find that account."}},"raised_at":"json/decoder.py:<line> JSONDecoder.raw_decode","callers":[{"at":"app.py:50 <module>","code":"print(invoice(answer(\\"Which plan does C-1002 have?\\")))","locals":{"TOOLS":{"t":"list","v":[{"type":"function","function":{"name":"lookup","parameters":{"type":"object"}}}]},"PRICES":{"t":"dict","v":{"gold":40,"silver":25}},"CASE":{"t":"str","v":"tool_fails"}}}],"origin":[{"var":"text","step":4,"by":"equal"}]}
{"tag":"span","step":1,"name":"answer","args":{"question":{"t":"str","v":"Which plan does C-1002 have?"}},"result":{"t":"str","v":"I could not find that account."}}
{"tag":"tool","step":3,"tool":"lookup","args":{"customer":{"t":"str","v":"C-1002"}},"success":false,"err":"LookupError","asked_by":2}
{"tag":"llm","step":4,"model":"support-model","tokens_in":12,"tokens_out":5,"earlier":["system: Reply in JSON.","user: Which plan does C-1002 have?","assistant: lookup({\\"customer\\":\\"C-1002\\"})"],"offered":["lookup"],"in":"That failed: the index is rebuilding","out":{"t":"str","v":"I could not find that account."},"origin":[{"var":"in","step":3,"by":"request"}]}
{"tag":"error","step":3,"err":"LookupError","err_msg":"the index is rebuilding","at":"app.py:18 lookup","code":"raise LookupError(\\"the index is rebuilding\\")","locals":{"CASE":{"t":"str","v":"tool_fails"},"customer":{"t":"str","v":"C-1002"}},"callers":[{"at":"app.py:24 run_tool","code":"text = json.dumps(lookup(**json.loads(arguments)))","locals":{"arguments":{"t":"str","v":"{\\"customer\\": \\"C-1002\\"}"}}},{"at":"app.py:40 answer","code":"content = run_tool(asked.function.arguments)","locals":{"asked.function.arguments":{"t":"str","v":"{\\"customer\\": \\"C-1002\\"}"},"question":{"t":"str","v":"Which plan does C-1002 have?"},"messages":{"t":"list","v":[{"role":"system","content":"Reply in JSON."},{"role":"user","content":"Which plan does C-1002 have?"},{"role":"assistant","tool_calls":[{"id":"call_1_1","function":{"arguments":"{\\"customer\\": \\"C-1002\\"}","name":"lookup"},"type":"function"}]}]},"reply":{"t":"ChatCompletion","v":{"id":"chatcmpl-1","choices":[{"finish_reason":"tool_calls","index":0,"logprobs":null,"message":{"content":null,"role":"assistant","tool_calls":[{"id":"call_1_1","function":{"arguments":"{\\"customer\\": \\"C-1002\\"}","name":"lookup"},"type":"function"}]}}],"created":1700000000,"model":"support-model","object":"chat.completion","system_fingerprint":"fp_1","usage":{"completion_tokens":5,"prompt_tokens":12,"total_tokens":17,"completion_tokens_details":{"accepted_prediction_tokens":null,"reasoning_tokens":0},"prompt_tokens_details":{"audio_tokens":null,"cache_write_tokens":0,"cached_tokens":0}},"_request_id":"req_1"}},"said":{"t":"ChatCompletionMessage","v":{"content":null,"role":"assistant","tool_calls":[{"id":"call_1_1","function":{"arguments":"{\\"customer\\": \\"C-1002\\"}","name":"lookup"},"type":"function"}]}}},"locals_left_out":2},{"at":"app.py:50 <module>","code":"print(invoice(answer(\\"Which plan does C-1002 have?\\")))","locals":{"TOOLS":{"t":"list","v":[{"type":"function","function":{"name":"lookup","parameters":{"type":"object"}}}]},"PRICES":{"t":"dict","v":{"gold":40,"silver":25}}},"locals_left_out":1}],"origin":[{"var":"customer","step":2,"by":"asked"},{"var":"arguments","step":2,"by":"equal","path":".lookup","frame":"run_tool"},{"var":"asked.function","step":2,"by":"computed","frame":"answer"},{"var":"messages","step":2,"by":"computed","frame":"answer"},{"var":"reply","step":2,"by":"computed","frame":"answer"},{"var":"said","step":2,"by":"computed","frame":"answer"}],"how":"caught"}
{"tag":"llm","step":2,"model":"support-model","tokens_in":12,"tokens_out":5,"offered":["lookup"],"in":"Reply in JSON.\\nWhich plan does C-1002 have?","tool_calls":[{"name":"lookup","args":{"t":"dict","v":{"customer":"C-1002"}}}]}
{"tag":"session","session":"<tool_fails>","command":"python app.py","python":"<version>"}
# 0 steps left out; whole values: agentlog show <tool_fails> STEP
""")


def test_the_context_of_a_result_that_was_cut(printed):
    assert printed("context", "result_cut") == snapshot("""\
# agentlog debug context (session: <result_cut>)
# tokens: 34 total (support-model: 24in/10out)
# recorded: <time>

{"tag":"error","step":5,"err":"JSONDecodeError","err_msg":"Expecting value: line 1 column 1 (char 0)","at":"app.py:45 invoice","code":"account = json.loads(text)","locals":{"text":{"t":"str","v":"I could not find that account."}},"raised_at":"json/decoder.py:<line> JSONDecoder.raw_decode","callers":[{"at":"app.py:50 <module>","code":"print(invoice(answer(\\"Which plan does C-1002 have?\\")))","locals":{"TOOLS":{"t":"list","v":[{"type":"function","function":{"name":"lookup","parameters":{"type":"object"}}}]},"PRICES":{"t":"dict","v":{"gold":40,"silver":25}},"CASE":{"t":"str","v":"result_cut"}}}],"origin":[{"var":"text","step":4,"by":"equal"}]}
{"tag":"span","step":1,"name":"answer","args":{"question":{"t":"str","v":"Which plan does C-1002 have?"}},"result":{"t":"str","v":"I could not find that account."}}
{"tag":"llm","step":2,"model":"support-model","tokens_in":12,"tokens_out":5,"offered":["lookup"],"in":"Reply in JSON.\\nWhich plan does C-1002 have?","tool_calls":[{"name":"lookup","args":{"t":"dict","v":{"customer":"C-1002"}}}]}
{"tag":"tool","step":3,"tool":"lookup","args":{"customer":{"t":"str","v":"C-1002"}},"result":{"t":"dict","v":{"customer":"C-1002","plan":"gold","seats":3}},"success":true,"asked_by":2}
{"tag":"llm","step":4,"model":"support-model","tokens_in":12,"tokens_out":5,"earlier":["system: Reply in JSON.","user: Which plan does C-1002 have?","assistant: lookup({\\"customer\\":\\"C-1002\\"})"],"offered":["lookup"],"in":"{\\"customer\\": \\"C-1002","out":{"t":"str","v":"I could not find that account."},"odd":"the result of lookup (step 3) is cut in the request: 20 of 45 characters were sent","origin":[{"var":"in","step":3,"by":"request"}]}
{"tag":"session","session":"<result_cut>","command":"python app.py","python":"<version>"}
# 0 steps left out; whole values: agentlog show <result_cut> STEP
""")


def test_why_on_a_healthy_run(printed):
    assert printed("why", "healthy") == snapshot("""\
Fault: undetermined
Cause: no recorded step went wrong
""")


def test_why_on_a_value_that_the_program_does_not_know(printed):
    assert printed("why", "new_plan") == snapshot("""\
Fault: undetermined
Cause: cannot tell: the failing values passed through the steps below, and none is plainly the cause
Symptom: step 6: KeyError: 'platinum' at app.py:47 invoice

Leads, the likeliest first:
  step 3 lookup: the error has a word that it gave; a failing value may be from it
  step 4 support-model: a failing value may be from it
  step 1 answer: a failing value passed through it

Evidence:
  step 1 answer: given question="Which plan does C-1002 have?", returned "{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"
  step 2 support-model: asked for lookup({"customer":"C-1002"})
  step 3 lookup: given customer="C-1002", returned {"customer":"C-1002","plan":"platinum","seats":3}; `account["plan"]` came from here (the same value, at .plan)
  step 4 support-model: replied "{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"; `account` came from here (the same value)
  step 5 billing: given plan="platinum", ok

Next: agentlog context <new_plan>
""")


def test_why_on_prose_where_json_was_expected(printed):
    assert printed("why", "prose") == snapshot("""\
Fault: model
Cause: step 4 (support-model): it wrote the value that the program could not use (JSONDecodeError)
Symptom: step 5: JSONDecodeError: Expecting value: line 1 column 1 (char 0) at app.py:45 invoice

Evidence:
  step 1 answer: given question="Which plan does C-1002 have?", returned "The customer has the gold plan."
  step 2 support-model: asked for lookup({"customer":"C-1002"})
  step 3 lookup: given customer="C-1002", returned {"customer":"C-1002","plan":"gold","seats":3}
  step 4 support-model: replied "The customer has the gold plan."; `text` came from here (the same value)

Next: agentlog show <prose> 4
""")


def test_why_on_a_tool_that_failed(printed):
    assert printed("why", "tool_fails") == snapshot("""\
Fault: tool
Cause: step 3 (lookup): lookup failed with LookupError: the index is rebuilding
Symptom: step 5: JSONDecodeError: Expecting value: line 1 column 1 (char 0) at app.py:45 invoice

Evidence:
  step 1 answer: given question="Which plan does C-1002 have?", returned "I could not find that account."
  step 2 support-model: asked for lookup({"customer":"C-1002"})
  step 3 lookup: given customer="C-1002", raised LookupError
  step 4 support-model: replied "I could not find that account."; `text` came from here (the same value)

Next: agentlog show <tool_fails> 3
""")


def test_why_on_a_result_that_was_cut(printed):
    assert printed("why", "result_cut") == snapshot("""\
Fault: harness
Cause: step 4 (support-model): the result of lookup (step 3) is cut in the request: 20 of 45 characters were sent
Symptom: step 5: JSONDecodeError: Expecting value: line 1 column 1 (char 0) at app.py:45 invoice

Evidence:
  step 1 answer: given question="Which plan does C-1002 have?", returned "I could not find that account."
  step 2 support-model: asked for lookup({"customer":"C-1002"})
  step 3 lookup: given customer="C-1002", returned {"customer":"C-1002","plan":"gold","seats":3}
  step 4 support-model: replied "I could not find that account."; `text` came from here (the same value)

Next: agentlog show <result_cut> 4
""")


def test_the_diff_of_a_run_with_itself(printed):
    assert printed("diff", "healthy", "healthy") == snapshot("""\
A: <healthy>, ok, steps: 5
B: <healthy>, ok, steps: 5
steps: 5 same

No divergence.

metric  A  B  change
latency_ms <times>
total_tokens  34  34  +0%
tokens_in  24  24  +0%
tokens_out  10  10  +0%
duration_ms <times>
model_calls  2  2  +0%
tool_calls  1  1  +0%
""")


def test_the_diff_where_a_tool_gave_another_result(printed):
    assert printed("diff", "healthy", "new_plan", "--expect", "gold") == snapshot("""\
Actions that differ (A → B):
  lookup (A step 3, B step 3): result.plan: "gold" → "platinum"; both with customer="C-1002"

A: <healthy>, ok, steps: 5
B: <new_plan>, error, steps: 6
steps: 1 same, 4 changed, 1 added

First divergence:
  tool lookup (A step 3, B step 3)
    result.plan: "gold" → "platinum"

Other changes:
  span answer (A step 1, B step 1)
    result: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"
  llm support-model (A step 4, B step 4)
    messages[3] tool: "{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"gold\\", \\"seats\\": 3}" → "{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"platinum\\", \\"seats\\": 3}"
    reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"
  log billing (A step 5, B step 5)
    state.plan: "gold" → "platinum"
  error KeyError (B step 6): only in B
    KeyError: 'platinum'

Last reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "{\\"plan\\": \\"platinum\\", \\"seats\\": 3}"

Expected "gold": regressed (A: passes, B: fails)

metric  A  B  change
latency_ms <times>
total_tokens  34  34  +0%
tokens_in  24  24  +0%
tokens_out  10  10  +0%
duration_ms <times>
model_calls  2  2  +0%
tool_calls  1  1  +0%
""")


def test_the_diff_where_a_tool_failed(printed):
    assert printed("diff", "healthy", "tool_fails") == snapshot("""\
Actions that differ (A → B):
  lookup (A step 3, B step 3): both with customer="C-1002"; failed in B: LookupError: the index is rebuilding

A: <healthy>, ok, steps: 5
B: <tool_fails>, error, steps: 5
steps: 1 same, 3 changed, 1 added, 1 removed

First divergence:
  tool lookup (A step 3, B step 3)
    status: "ok" → "error"
    result: {"customer":"C-1002","plan":"gold","seats":3} → (absent)
    error: (absent) → "LookupError: the index is rebuilding"

Other changes:
  span answer (A step 1, B step 1)
    result: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."
  llm support-model (A step 4, B step 4)
    messages[3] tool: "{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"gold\\", \\"seats\\": 3}" → "That failed: the index is rebuilding"
    reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."
  error JSONDecodeError (B step 5): only in B
    JSONDecodeError: Expecting value: line 1 column 1 (char 0)
  log billing (A step 5): only in A

Last reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."

metric  A  B  change
latency_ms <times>
total_tokens  34  34  +0%
tokens_in  24  24  +0%
tokens_out  10  10  +0%
duration_ms <times>
model_calls  2  2  +0%
tool_calls  1  1  +0%
""")


def test_the_diff_where_a_result_was_cut(printed):
    assert printed("diff", "healthy", "result_cut") == snapshot("""\
A: <healthy>, ok, steps: 5
B: <result_cut>, error, steps: 5
steps: 2 same, 2 changed, 1 added, 1 removed

First divergence:
  llm support-model (A step 4, B step 4)
    messages[3] tool: "{\\"customer\\": \\"C-1002\\", \\"plan\\": \\"gold\\", \\"seats\\": 3}" → "{\\"customer\\": \\"C-1002"
    reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."

Other changes:
  span answer (A step 1, B step 1)
    result: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."
  error JSONDecodeError (B step 5): only in B
    JSONDecodeError: Expecting value: line 1 column 1 (char 0)
  log billing (A step 5): only in A

Last reply: "{\\"plan\\": \\"gold\\", \\"seats\\": 3}" → "I could not find that account."

metric  A  B  change
latency_ms <times>
total_tokens  34  34  +0%
tokens_in  24  24  +0%
tokens_out  10  10  +0%
duration_ms <times>
model_calls  2  2  +0%
tool_calls  1  1  +0%
""")
