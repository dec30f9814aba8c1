"""Both bounds on the context's size, against the real tokenizers."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from agentlog.journal.records import Git
from tests.views.recordings import Script, error, lines_of
from tests.views.texts import KINDS, of_kind
from tests.views.tokenizers import real_count


@st.composite
def scripts(draw):
    kind = draw(st.sampled_from(KINDS))
    names, words, prose = of_kind(kind, 1, 30), of_kind(kind, 0, 60), of_kind(kind, 0, 4000)
    scalars = st.one_of(st.none(), st.integers(), st.floats(), words, prose)
    values = st.one_of(scalars, st.lists(scalars, max_size=4), st.dictionaries(names, scalars, max_size=4))
    named = st.dictionaries(names, values, max_size=4)
    errors = st.builds(error, names, st.one_of(words, prose), values=named, others=named, code=words)

    script = Script(
        git=draw(st.none() | st.builds(Git, commit=st.just("9f31ab0c"), branch=names, diff=prose))
    )
    script.recording.notices = draw(st.dictionaries(words, st.integers(1, 9), max_size=2))
    steps = st.one_of(
        st.tuples(names, named, values).map(lambda t: lambda: script.tool(t[0], t[2], **t[1])),
        st.tuples(prose, names).map(lambda t: lambda: script.model(*t)),
        st.tuples(names, named).map(lambda t: lambda: script.step("tool", *t, is_finished=False)),
        errors.map(lambda failure: lambda: script.fail(failure, how="thread")),
    )
    for add in draw(st.lists(steps, max_size=5)) * draw(st.sampled_from([1, 1, 12])):
        add()
    if draw(st.booleans()):
        crash = draw(errors)
        crash.cause, crash.members = draw(st.none() | errors), draw(st.lists(errors, max_size=2))
        script.fail(crash)
    return script


@settings(max_examples=60)
@given(scripts(), st.one_of(st.integers(200, 300), st.integers(200, 4000)))
def test_the_context_fits_by_both_tokenizers_and_fills_70_percent_by_the_larger_count(script, budget):
    context = script.context(budget)
    used = real_count(context)
    assert used <= budget
    if used < 0.7 * budget:
        assert context == script.context(4 * budget), "there was more to say"
    assert context.startswith("# agentlog debug context")
    assert " left out" in context.split("\n")[-2]
    if script.recording.steps and script.recording.steps[-1].fields.get("how") == "uncaught":
        assert lines_of(context)[0]["step"] == len(script.recording.steps)


def test_a_budget_too_small_for_a_header_is_still_kept():
    script = Script()
    script.fail(error())
    for budget in (0, 5, 30, 60):
        assert real_count(script.context(budget)) <= budget


def test_the_crash_leads_though_a_local_is_a_100_kb_dict():
    script = Script()
    catalogue = {f"sku-{n}": "x" * 100 for n in range(1000)}
    script.fail(error("KeyError", "'sku-x'", values={"catalogue": catalogue, "sku": "sku-x"}))
    [line] = lines_of(script.context(200), "error")
    assert line["locals"]["sku"] == {"t": "str", "v": "sku-x"}
    assert line["locals"]["catalogue"]["n"] == 1000


def test_detail_shrinks_before_a_line_is_dropped():
    script = Script()
    for page in range(6):
        script.tool("fetch", f"Page {page} " + "of a long and wordy report " * 100)
    lines = lines_of(script.context(500), "tool")
    assert [line["step"] for line in lines] == [1, 2, 3, 4, 5, 6]
    assert all(len(json.dumps(line)) < 500 for line in lines)


def test_what_is_shown_does_not_depend_on_how_many_tokens_the_random_ids_have():
    def contexts(digits):
        script = Script(f"sess_{digits}", git=Git(commit=digits, branch="main"))
        for page in range(4):
            script.tool("fetch", f"Page {page} " + "of a long and wordy report " * 20, page=page)
        script.fail(error(values={"title": "A long and wordy title " * 9}))
        return [lines_of(script.context(budget)) for budget in range(200, 500, 7)]

    assert contexts("12345678") == contexts("7c0e9d2b") == contexts("deadbeef")
    assert contexts("12345678901234") == contexts("87a1c039ca46cf")
