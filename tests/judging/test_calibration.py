import random
from types import SimpleNamespace

import pytest

from legalrag_engine.errors import InputError
from legalrag_engine.judging import Judges
from legalrag_engine.judging.calibration import Calibration, Calibrations, Key
from legalrag_engine.judging.fitting import Measured, fit
from legalrag_engine.judging.labelled import LabelledRow
from legalrag_engine.settings import DEFAULT_MODEL
from tests.judging.samples import FIRST_RELEASE

START = Calibration(Key("self", "model", "prompt"), {"yes": 1.0})


def measured(count, seed):
    """A judge that tells right from wrong, but says yes to nearly everything."""
    rng = random.Random(seed)
    labels = [("unsupported", "supported")[number % 2] for number in range(count)]
    rows = [LabelledRow(sentence="s", source=str(number), label=label) for number, label in enumerate(labels)]
    return [Measured(row, None, {"yes": rng.gauss(8 if row.is_right else 5, 1)}) for row in rows]


def test_the_tolerated_rate_holds_on_new_rows():
    fitted = fit(START, measured(1000, seed=1), tolerated=0.05)
    assert fitted.false_rejections[0] == 0.05 and fitted.caught[0] > 0.85
    fresh = [item for item in measured(4000, seed=2) if item.row.is_right]
    rejected = [fitted.calibration.score(item.features) < fitted.calibration.threshold for item in fresh]
    assert sum(rejected) / len(fresh) == pytest.approx(0.05, abs=0.025)


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="there are 4 and 4"):
        fit(START, measured(8, seed=1), tolerated=0.05)


def test_a_calibration_holds_only_for_its_own_model_and_prompt(tmp_path):
    saved = fit(START, measured(100, seed=1), tolerated=0.1).calibration
    saved.save(tmp_path / START.key.filename)
    assert Calibrations(tmp_path).find(START) == saved
    for key in (Key("self", "other", "prompt"), Key("self", "model", "reworded")):
        with pytest.raises(InputError, match="does not hold"):
            Calibrations(tmp_path).find(Calibration(key, {"yes": 1.0}))


@pytest.mark.parametrize("content", [b"", b"{}", b"\x02\0\0\0\0\0\0\0{}"])
def test_a_damaged_file_is_an_input_error(tmp_path, content):
    (tmp_path / "a.safetensors").write_bytes(content)
    with pytest.raises(InputError, match="calibration"):
        Calibrations(tmp_path)


def test_the_default_judge_ships_calibrated():
    assert Judges().cascade("default").stages[0].calibration.fitted


def test_the_default_models_drafts_have_weights_of_their_own_unless_the_user_gives_some():
    def calibration(model, **options):
        return Judges(SimpleNamespace(name=model), **options).cascade("nli").stages[0].calibration

    assert calibration(DEFAULT_MODEL).for_drafts.fitted
    assert calibration("/models/SmolLM2-360M-Instruct/").for_drafts == calibration(DEFAULT_MODEL).for_drafts
    assert calibration("another/model").for_drafts is None
    assert calibration(DEFAULT_MODEL, calibration=FIRST_RELEASE).for_drafts is None


def test_a_weight_for_an_unknown_feature_is_an_input_error(tmp_path):
    Calibration(START.key, {"maybe": 1.0}).save(tmp_path / "a.safetensors")
    with pytest.raises(InputError, match="unknown 'maybe'"):
        Calibrations(tmp_path).find(START)
