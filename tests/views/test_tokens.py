import random
import unicodedata
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentlog.views import tokens
from tests.views import tokenizers
from tests.views.texts import texts
from tests.views.tokenizers import real_count

mixtures = st.lists(st.one_of(texts(1, 60), st.text(max_size=8)), max_size=6).map("".join)


@settings(max_examples=200)
@given(mixtures, st.sampled_from([1, 1, 30]))
def test_the_estimate_is_never_below_either_tokenizer(text, repeats):
    assert tokens.estimate(text * repeats) >= real_count(text * repeats)


@given(texts(400, 1500))
def test_the_estimate_is_the_larger_count(text):
    known = "".join(char for char in text if unicodedata.category(char) != "Cn")
    assert tokens.estimate(known) == real_count(known)


@pytest.mark.parametrize("name", tokenizers.NAMES)
def test_the_tables_are_what_the_tokenizers_give(name):
    assert zlib.decompress(Path(tokens.TABLE_FOLDER, f"{name}.zlib").read_bytes()) == tokenizers.table(name)


def test_a_word_of_100000_letters_is_counted():
    word = "".join(random.Random(0).choices("ACGT", k=100_000))
    assert real_count(word[:5000]) <= tokens.estimate(word[:5000]) < tokens.estimate(word) < len(word)
