import pytest
import torch

from penwatch.training import optimisers


@pytest.mark.parametrize("bfloat16", [False, True])
@pytest.mark.parametrize("shape", [(8, 4, 3, 3), (24, 6, 1, 1), (16, 16, 1, 1)])
def test_muon_moves_a_kernel_as_torchs_moves_its_matrix(shape, bfloat16, monkeypatch):
    monkeypatch.setattr(optimisers, "has_bfloat16", lambda _: bfloat16)
    torch.manual_seed(0)
    start = torch.randn(shape).contiguous(memory_format=torch.channels_last)
    kernel, matrix = start.clone(), start.flatten(1).clone()
    ours = optimisers.Muon([kernel], weight_decay=0.05)
    theirs = torch.optim.Muon([matrix], 0.01, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
    for _ in range(5):
        kernel.grad = torch.randn(shape)
        matrix.grad = kernel.grad.flatten(1).clone()
        ours.step(0.01)
        theirs.step()
    assert (kernel.flatten(1) - matrix).norm() < 0.04 * (matrix - start.flatten(1)).norm()
