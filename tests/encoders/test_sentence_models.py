import json

import numpy as np
import pytest

from outsample.encoders.sentence_models import POOLINGS, Recipe

BY_HAND = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, 0, np.arange(len(tokens)) + 1),
    "lasttoken": lambda tokens: tokens[-1],
}


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return Recipe.of(folder)


@pytest.mark.parametrize("name", POOLINGS)
def test_padding_has_no_say_in_any_pooling(name):
    states, lengths = np.random.default_rng(0).normal(size=(3, 5, 4)), np.array([5, 1, 3])
    pooled = Recipe((name,)).pooled(states, np.arange(5) < lengths[:, None])
    expected = [BY_HAND[name](tokens[:n]) for tokens, n in zip(states, lengths, strict=True)]
    np.testing.assert_allclose(pooled, expected)


def test_a_model_s_own_pooling_length_case_and_prompt_are_followed(tmp_path):
    assert Recipe.of(tmp_path) == Recipe(("mean",), None)
    ticks = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    recipe = saved(
        tmp_path,
        {
            "1_Pooling/config.json": ticks | {"pooling_mode_mean_sqrt_len_tokens": True},
            "sentence_bert_config.json": {"max_seq_length": 128, "do_lower_case": True},
            "config_sentence_transformers.json": {
                "prompts": {"q": "Q: "},
                "default_prompt_name": "q",
            },
        },
    )
    assert (recipe.poolings, recipe.longest) == (("cls", "mean_sqrt_len"), 128)
    assert recipe.prepared("Why?") == "q: why?"
    assert saved(tmp_path, {"1_Pooling/config.json": {"pooling_mode": "max"}}).poolings == ("max",)
    with pytest.raises(ValueError, match="median"):
        saved(tmp_path, {"1_Pooling/config.json": {"pooling_mode": "median"}})
