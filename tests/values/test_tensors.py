import pytest

from agentlog.values import describe

pytestmark = pytest.mark.torch


def test_a_tensor_shows_its_shape_range_and_nan():
    import torch

    tensor = torch.tensor([float("nan"), *range(20)], dtype=torch.bfloat16, requires_grad=True)
    assert describe(tensor) == {
        "t": "Tensor",
        "sh": "(21,)",
        "dt": "bfloat16",
        "preview": ["nan", 0, 1],
        "nan": 1,
        "range": [0, 19],
    }
    assert describe(torch.ones(1).expand(50_000, 50_000))["sampled"] <= 25_000


def test_a_tensor_on_another_device_is_not_read():
    import torch

    assert describe(torch.empty(2, device="meta")) == {
        "t": "Tensor",
        "sh": "(2,)",
        "dt": "float32",
        "device": "meta",
    }


def test_a_subclass_of_tensor_runs_no_code():
    import torch

    calls = []

    class Watched(torch.Tensor):
        @classmethod
        def __torch_function__(cls, *args, **kwargs):
            calls.append(args)

    assert describe(torch.ones(2).as_subclass(Watched)) == {"t": "Watched", "sh": "(2,)", "dt": "float32"}
    assert not calls
