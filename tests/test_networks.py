import copy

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
