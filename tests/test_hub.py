"""The real Hub client, against a stand-in for the Hub."""

import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, SpaceCard

from cattlesdk.cards import card_for
from tests.hub import TOKEN

CARDS = Path(__file__).parents[1] / "hub_cards"
ONLINE = """
import sys, pytest
from cattlesdk import CattleCounter, GirthEstimator, ModelError
from cattlesdk.demo import drawn
from cattlesdk.weights import Model
for kind, repo, photo in (
    (CattleCounter, "you/counter", drawn.herd()), (GirthEstimator, "you/girth", drawn.lying_cow())
):
    model = kind()
    model.push_to_hub(repo, token="secret")
    with pytest.raises(ModelError, match=repo):
        kind.from_pretrained(repo)
    pulled = kind.from_pretrained(repo, token="secret")
    assert pulled.predict(photo).to_dict() == model.predict(photo).to_dict()
with pytest.raises(ModelError, match="you/missing"):
    CattleCounter.from_pretrained("you/missing")
with pytest.raises(ModelError, match="holds a girth model"):
    CattleCounter.from_pretrained("you/girth", token="secret")
first = CattleCounter()._model
config = first.config.model_copy(update={"haze": 0.2, "scores": "MAE 7.7 on my pen"})
CattleCounter._from_model(Model(config, first.tensors)).push_to_hub("you/counter", token="secret")
assert CattleCounter.from_pretrained("you/counter", token="secret").model_version != first.version
"""
BY_REVISION = """
import sys
from cattlesdk import CattleCounter
print(CattleCounter.from_pretrained("you/counter", revision=sys.argv[1]).model_version)
"""


def test_models_travel_privately_by_revision_and_stay_in_the_cache(hub, counter, tmp_path):
    subprocess.run([sys.executable, "-c", ONLINE], env=hub.environment(tmp_path), check=True)
    assert sorted(hub.latest("you/girth")) == ["README.md", "config.json", "model.safetensors"]
    (_, _), (first, bundled), (_, tuned) = hub.commits["you/counter"].items()
    assert bundled["README.md"] == (CARDS / "counter.md").read_bytes()
    assert b"MAE 7.7 on my pen" in tuned["README.md"] and b"pasture, test" not in tuned["README.md"]
    offline = hub.environment(tmp_path, HF_HUB_OFFLINE="1", HF_TOKEN=TOKEN)
    pulled = subprocess.check_output([sys.executable, "-c", BY_REVISION, first], env=offline)
    assert pulled.decode().strip() == counter.model_version


def test_the_bundled_cards_score_the_bundled_models(counter, estimator):
    for name, model in (("counter", counter), ("girth", estimator)):
        card = ModelCard.load(CARDS / f"{name}.md")
        assert f"`{model.model_version}`" in card.text and "| Set |" in card.text
        assert (card.data.library_name, card.data.license) == ("cattlesdk", "other")
    space = SpaceCard.load(CARDS / "space.md").data
    assert (space.sdk, space.app_file) == ("gradio", "demo_app.py")
    assert space.sdk_version and space.python_version


@pytest.mark.parametrize(
    "existing", [None, "# Mine\n", card_for("counter", "old", "MAE 9", "# Mine")]
)
def test_another_models_card_never_has_the_bundled_scores(existing):
    card = card_for("counter", "counter-0123456789", None, existing)
    assert "has not been scored" in card and "| Set |" not in card and "MAE 9" not in card
    assert card.startswith("# Mine" if existing else "---")
