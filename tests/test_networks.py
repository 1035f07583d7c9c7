import copy

import pytest
import torch
from timm.models._efficientnet_blocks import SqueezeExcite

from cattlesdk.networks.excitation import localise_excitation


def test_excitation_is_unchanged_on_a_crop_and_local_on_a_photo():
    torch.manual_seed(0)
    block = SqueezeExcite(8)
    whole = torch.nn.Sequential(torch.nn.Conv2d(3, 8, 1, stride=2), block)
    local = copy.deepcopy(whole)
    localise_excitation(local, 48)
    crop = torch.randn(1, 3, 48, 48)
    torch.testing.assert_close(local(crop), whole(crop))

    photo = torch.randn(1, 3, 48, 192)
    changed_far_away = torch.cat([photo[..., :144], photo[..., 144:] + 9], dim=-1)
    torch.testing.assert_close(local(changed_far_away)[..., :24], local(photo)[..., :24])
    assert not torch.allclose(whole(changed_far_away)[..., :24], whole(photo)[..., :24])


@pytest.mark.parametrize("shape", [(1, 416, 1024), (3, 203, 517)])
def test_strips_give_what_the_whole_picture_gives(counter, shape):
    backbone = counter._network.backbone
    pixels = torch.randint(256, (*shape, 3), generator=torch.manual_seed(0), dtype=torch.uint8)
    pixels = pixels.to(counter.device)
    with torch.inference_mode():
        whole = backbone.features(backbone._normalised(pixels))
        torch.testing.assert_close(backbone(pixels), whole, atol=1e-3, rtol=1e-3)
