import pytest
import torch

from wordfield.compute.pytorch import choose_device


@pytest.mark.parametrize(("accelerator", "chosen"), [("cuda", "cuda"), ("mps", "cpu"), ("xpu", "cpu")])
def test_only_a_cuda_gpu_is_chosen_unasked(monkeypatch, accelerator, chosen):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device(accelerator))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: accelerator == "cuda")
    assert choose_device(None).type == choose_device("auto").type == chosen
