"""Model-labelled masks: SAM 2 outlines each boxed cow."""

from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from rich.progress import track
from transformers import Sam2Config, Sam2Model, Sam2Processor

from cattlesdk.arrays import Pixels
from train.girth.animals import mask_path
from train.girth.photos import BoxedCow

_SAM = "facebook/sam2.1-hiera-tiny"
# Half SAM's usual size is five times as fast, and a crop of one cow has little more detail.
_SIDE = 512
_BAR = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))


@torch.inference_mode()
def label_masks(cows: list[BoxedCow], labels: Path) -> None:
    """Write a mask (255 is cow) for each cow that has none yet."""
    config = Sam2Config.from_pretrained(_SAM)
    config.prompt_encoder_config.image_size = _SIDE
    config.vision_config.backbone_feature_sizes = [[_SIDE // n] * 2 for n in (4, 8, 16)]
    sam = Sam2Model.from_pretrained(_SAM, config=config).eval()
    processor = Sam2Processor.from_pretrained(
        _SAM, size={"height": _SIDE, "width": _SIDE}, target_size=_SIDE
    )
    (labels / "masks").mkdir(parents=True, exist_ok=True)
    for cow in track([cow for cow in cows if not mask_path(labels, cow).exists()], "Masks"):
        image = Image.open(cow.path).convert("RGB")
        margin = 0.07 * (cow.box[2:] - cow.box[:2]).max() * np.array([-1, -1, 1, 1])
        x0, y0, x1, y1 = np.clip(cow.box + margin, 0, np.tile(image.size, 2)).astype(int).tolist()
        prompts = {"input_boxes": [[(cow.box - [x0, y0, x0, y0]).tolist()]]}
        if len(cow.body_points):  # from a box alone SAM sometimes takes the fence too
            prompts["input_points"] = [[(cow.body_points - [x0, y0]).tolist()]]
            prompts["input_labels"] = [[[1] * len(cow.body_points)]]
        inputs = processor(images=image.crop((x0, y0, x1, y1)), **prompts, return_tensors="pt")
        logits = sam(**inputs, multimask_output=False).pred_masks[0, 0, 0].numpy()
        mask = np.zeros(image.size[::-1], np.uint8)
        mask[y0:y1, x0:x1] = 255 * (cv2.resize(logits, (x1 - x0, y1 - y0)) > 0)
        if cow.dataset == "race":  # the animal goes on behind the bars
            mask[:] = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _BAR)
        Image.fromarray(_without_specks(mask)).save(mask_path(labels, cow))


def _without_specks(mask: Pixels) -> Pixels:
    _, parts, stats, _ = cv2.connectedComponentsWithStats(cv2.medianBlur(mask, 5))
    kept = stats[:, cv2.CC_STAT_AREA] > 0.01 * np.count_nonzero(mask)
    return np.asarray(255 * (kept[parts.astype(int)] & (parts > 0)), np.uint8)
