import time

import freezegun
import pytest
import time_machine

import agentlog

CLOCKS = {
    "freezegun": lambda: freezegun.freeze_time("2020-01-01"),
    "freezegun in the future": lambda: freezegun.freeze_time("2099-01-01", auto_tick_seconds=60),
    "time-machine": lambda: time_machine.travel(0, tick=False),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_steps_keep_their_true_order_and_times(recorded, clock):
    tracer = recorded.provider.get_tracer("program")
    before = time.time_ns()
    agentlog.log("first")
    with CLOCKS[clock]():
        with agentlog.tool_call("second"):
            pass
        with pytest.raises(KeyError), tracer.start_as_current_span("third"), agentlog.tool_call("fourth"):
            raise KeyError("price")
    agentlog.log("fifth")
    after = time.time_ns()

    steps = recorded.steps()
    assert [step.name for step in steps] == ["first", "second", "third", "fourth", "fifth"]
    assert all(before < step.started < step.end.ended < after for step in steps[1:-1])
    assert steps[2].failure is steps[3].failure is not None
