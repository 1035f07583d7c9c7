"""A model's card on the Hub. Its scores are always that model's own."""

import re
from pathlib import Path

BUNDLED = Path(__file__).parent / "pretrained"
_SCORES = re.compile(
    r"<!-- scores -->\n(?:This model is `(\S+)`\. )?(.*?)\n<!-- end of scores -->", re.DOTALL
)


def bundled_card(kind: str) -> Path:
    return BUNDLED / f"{kind}.md"


def card_for(kind: str, version: str, scores: str | None, existing: str | None) -> str:
    """`existing` is the repo's card. What its owner has written there stays."""
    bundled = bundled_card(kind).read_text("utf-8")
    section = _SCORES.search(bundled)
    assert section
    if section[1] == version and not scores:
        scores = section[2]
    return with_scores(existing or bundled, version, scores or "It has not been scored.")


def with_scores(card: str, version: str, scores: str) -> str:
    section = f"<!-- scores -->\nThis model is `{version}`. {scores}\n<!-- end of scores -->"
    if _SCORES.search(card):
        return _SCORES.sub(lambda _: section, card)
    return f"{card.rstrip()}\n\n{section}\n"
