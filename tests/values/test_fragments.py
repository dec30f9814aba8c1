from hypothesis import given
from hypothesis import strategies as st

from agentlog.values.redaction.fragments import CHARS_BEFORE_COMPILING, LENGTH, Fragments

SECRETS = st.text(
    st.sampled_from("aZ7-]^\\\0\xd8\xdcé€😀") | st.characters(), min_size=LENGTH, max_size=LENGTH + 4
)
PROSE = "The order was shipped to the customer on 12 March. " * 3


@given(SECRETS, SECRETS)
def test_the_quicker_search_that_follows_much_text_finds_the_same_parts(first, learned_later):
    index = Fragments(first)
    index.find(" " * CHARS_BEFORE_COMPILING)
    index.add(Fragments(learned_later))
    assert index.find(PROSE + learned_later)
    index.find(" " * CHARS_BEFORE_COMPILING)

    plain = Fragments(first)
    plain.add(Fragments(learned_later))
    for part in (first[:LENGTH], first[-LENGTH:], learned_later[-LENGTH:]):
        for shift in range(4):
            before = PROSE[shift:]
            for text in (before + part, part + before, before + part + PROSE, " " * shift + part + PROSE):
                assert index.find(text) == plain.find(text) != []
