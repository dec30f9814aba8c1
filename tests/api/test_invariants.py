import pickle

import pytest

import agentlog


def test_an_invariant_names_its_package_while_agentlog_is_off_and_after_pickling():
    agentlog.invariant([1], "ledger", "holds")
    with pytest.raises(agentlog.InvariantError) as caught:
        agentlog.invariant([], "ledger", "debits equal credits")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.code, error.package_name) == (agentlog.InvariantError, "INVARIANT", "ledger")
    assert str(error) == 'invariant violated by "ledger": debits equal credits'
    assert not agentlog.is_enabled()
