import pytest
import torch

from penwatch.errors import PenwatchError
from penwatch.networks.catalogue import Design, small_ghost
from penwatch.networks.heads import DarknetHead
from penwatch.networks.yolov4 import YoloV4
from penwatch.training.costs import size_of

TABLE_1 = {
    "ghost-plain": 8.2,
    "ghost-pw-pw": 10.0,
    "ghost-cs-cs": 8.2,
    "ghost-cs-pw": 9.0,
    "ghost-pw-cs": 9.3,
}
TABLE_3 = {"cspdarknet53": 13.7, "ghost-plain": 7.4, "ghost-yolo": 8.6}


@pytest.mark.parametrize(("name", "gflops"), TABLE_1.items())
def test_the_ablations_cost_what_table_1_says(name, gflops):
    assert size_of(Design(name)).gflops == pytest.approx(gflops, abs=0.3)


@pytest.mark.parametrize(("name", "megabytes"), TABLE_3.items())
def test_the_networks_weigh_what_table_3_says(name, megabytes):
    assert size_of(Design(name)).megabytes == pytest.approx(megabytes, rel=0.06)


def test_yolov4_has_the_lamb_papers_first_and_last_layers():
    shapes = []
    with torch.device("meta"):
        network = YoloV4()
        heads = [layer.output for layer in network.modules() if isinstance(layer, DarknetHead)]
        for layer in (network.stem[0], *heads):
            layer.register_forward_hook(lambda _, __, output: shapes.append(output.shape[1:]))
        network(torch.zeros(2, 3, 416, 416))
    assert shapes == [(32, 416, 416), (24, 52, 52), (24, 26, 26), (24, 13, 13)]


def test_halving_yolov4s_width_quarters_its_weights():
    full, half = (size_of(Design("yolov4", width)).parameters for width in (1, 0.5))
    assert half / full == pytest.approx(0.25, abs=0.01)


def test_folding_the_shuffles_changes_no_output():
    torch.manual_seed(0)
    network, pictures = small_ghost().double(), torch.rand(4, 3, 64, 96).double()
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    before = network.features(pictures)
    for level, expected in zip(network.fold_shuffles().features(pictures), before, strict=True):
        assert expected.std() > 0.1
        torch.testing.assert_close(level, expected)


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        (("ssd",), "use ghost-yolo-small"),
        (("ghost-yolo", 0.5), "only yolov4"),
        (("yolov4", 1, 400), "multiple of 32"),
    ],
)
def test_a_network_that_cannot_be_built_is_refused(design, cause):
    with pytest.raises(PenwatchError, match=cause):
        Design(*design)
