"""Studies with links: what they learn, what they may not see, and how they predict."""

import gc
import html
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.engine.jobs import Job, JobData, RowSet
from outsample.errors import FindingWarning, InputError
from outsample.inference.estimates import Estimate
from outsample.learners.along_links import AlongLinks
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.learners.steps import shape_for
from outsample.model import model as models
from outsample.numerals import interval
from outsample.report.links import about_links
from outsample.study.link_gain import harm_of
from outsample.study.result import LinkGain
from tests.graphs import linked, members

TABLE, WHOLE, LINKS = members()
HIDDEN = WHOLE.filter(TABLE["kind"].is_null())
OLD, NEW = TABLE.head(130), WHOLE.tail(20)
OF_NEW = LINKS.filter(pl.any_horizontal(pl.all().is_in(NEW["member"].implode())))


@pytest.fixture(scope="module")
def study():
    return linked(TABLE, LINKS, learners="logistic,lda,propagation", choose="blend", report=True)


@pytest.fixture(scope="module")
def earlier():
    """A study from before the last rows came."""
    return linked(OLD, LINKS).model


def codes(findings):
    return {each.code for each in findings}


def test_links_help_and_the_study_says_by_how_much(study):
    gain = study.to_json()["links"]["gains"]["accuracy"]
    assert gain["gain"]["low"] > 0
    assert gain["gain"]["value"] == pytest.approx(
        gain["with_links"]["value"] - gain["without"]["value"]
    )
    assert study.test(HIDDEN["member", "kind"]).estimate["accuracy"].value > 0.9
    assert study.importance["column"][0] == "(the links)"
    for text in (repr(study), study._page(False)):
        assert "on rows like this graph's" in " ".join(html.unescape(text).split())
        assert "a gain of" in " ".join(text.split())


def test_the_estimate_is_for_the_unlabelled_rows_if_they_are_many(tmp_path):
    table, whole, links = members(300, labelled=0.55)
    hidden = whole.filter(table["kind"].is_null())
    linked(table.drop("bio"), links).save(tmp_path / "study", report=False)
    study = outsample.load(tmp_path / "study")
    document, expected = study.to_json(), study.result.assessment.estimates
    assert document["links"]["estimate_rows"] == len(hidden) >= 100
    for name, ours in study.estimate.items():
        assert document["estimate"][name] == ours.to_json()
        assert ours.value == expected[name].value
        assert ours.low is None or ours.high - ours.low > expected[name].high - expected[name].low
    for text in (repr(study), study._page(False)):
        words = " ".join(html.unescape(text).split())
        assert f"on this graph's {len(hidden)} unlabelled rows" in words
        assert interval(study.estimate["auc"]) in words
        assert "include their luck" in words
    assert study.result.row_of("lda").estimates["auc"] == expected["auc"]
    tested = study.test(hidden)  # whose own interval has these rows' luck already
    assert tested.expected.estimates == expected
    assert "without the luck" in " ".join(repr(tested).split())


def test_unlabelled_rows_in_one_group_are_too_few_for_an_estimate_of_their_own():
    table, _, links = members(300, labelled=0.55)
    shops = pl.int_range(300) // 4
    apart = pl.when(pl.col("kind").is_null()).then(999).otherwise(shops)
    studies = (linked(table.drop("bio").with_columns(shop=s), links, group="shop")
               for s in (shops, apart))  # fmt: skip
    assert [each.result.on_unlabelled is not None for each in studies] == [True, False]


def test_a_capped_learners_curve_counts_every_label_that_travels(monkeypatch):
    whole = linked(TABLE, LINKS).result.learning_curve
    at_most = JobData.at_most
    monkeypatch.setattr(
        JobData, "at_most", lambda data, rows, _, seed: at_most(data, rows, 30, seed)
    )
    assert [p.rows for p in linked(TABLE, LINKS).result.learning_curve] == [p.rows for p in whole]


@pytest.mark.parametrize(
    ("gain", "words"),
    [
        (Estimate(0.1, 0.05, 0.15), "a gain of 0.100 (95% interval 0.050 to 0.150)."),
        (Estimate(-0.1, -0.15, -0.05), "-0.150 to -0.050)."),
        (Estimate(0.0, 0.0, 0.0), "They leave accuracy at"),
    ],
)
def test_links_that_do_harm_or_nothing_are_no_gain(study, gain, words):
    gains = {"accuracy": LinkGain(Estimate(0.8 + gain.value), Estimate(0.8), gain)}
    result = replace(study.result, links=replace(study.result.links, gains=gains))
    assert words in about_links(result)
    assert codes(harm_of(result.links)) == ({"harmful_links"} if gain.high < 0 else set())


def test_a_row_linked_only_to_a_new_row_takes_its_links(earlier):
    row = NEW.head(1).drop("kind")
    rows = pl.concat(row.with_columns(member=pl.lit(name)) for name in "abcd")
    links = [("a", "m0"), ("m2", "a"), ("b", "a"), ("c", "d")]
    with pytest.warns(FindingWarning) as caught:
        found = earlier.predict_proba(rows, links=links)
    said = " ".join(str(each.message) for each in caught)
    assert 'no other way into it are followed: "b"' in said
    assert '2 rows with an unknown id: "c", "d"' in said
    np.testing.assert_allclose(found[1], found[0], atol=1e-6)
    assert abs(found[2] - found[0]).max() > 1e-3
    with pytest.warns(FindingWarning):
        np.testing.assert_allclose(earlier.predict_proba(rows[1], links=links)[0], found[1], 1e-5)


def test_the_score_without_links_is_that_of_a_study_without_them():
    options = {"learners": "lda", "effort": "quick", "folds": 3, "threads": 1, "report": False}
    plain = outsample.compare(TABLE.drop("member", "spend"), "kind", **options)
    without = linked(TABLE, LINKS).result.links.gains["log_loss"].without
    assert without.value == pytest.approx(plain.estimate["log_loss"].value)


@pytest.mark.parametrize("target", ["kind", "spend"])
def test_a_table_of_only_ids_and_targets_is_enough(target):
    study = linked(
        TABLE["member", target], LINKS, target, learners="ridge,propagation", report=True
    )
    tested = study.test(HIDDEN["member", target])
    assert tested.estimate["accuracy" if target == "kind" else "r2"].value > 0.75
    assert "test_overlap" not in codes(tested.findings)
    assert "against the baseline" in " ".join(repr(study).split())
    assert "<html" in study._page(True)


@pytest.mark.parametrize("target", ["kind", "spend"])
def test_changing_held_out_labels_changes_no_fit(target):
    table = TABLE.drop("bio").with_columns(pl.col("spend").abs())
    plan = linked(table, LINKS, target, run=outsample.preview, learners="ridge")
    data, split = plan.data, plan.resampling.outer_folds[0].outer
    labels = data.target.copy()
    labels[split.test] = 1 - labels[split.test]
    changed = JobData(data.features, labels, data.classes)
    for name in CATALOGUE:
        learner = learner_class(name)()
        if learner.unsuited(plan.dataset.target.task) or name == "scorecard":
            continue
        path = learner.paths(learner.grid(shape_for(learner, plan.shape))[-1:])[0]
        job = Job(learner, path, data.at_most(split.train, 50, 0), RowSet(split.test), 0)
        first, second = data.run(job), changed.run(job)
        assert first.failure is None, name
        np.testing.assert_array_equal(first.scores, second.scores, name)


def test_an_outer_folds_labels_have_no_say_in_its_predictions():
    table = TABLE.with_columns(fold=pl.int_range(150) % 3)
    flipped = pl.col("kind").replace({"red": "green", "green": "red"})
    other = table.with_columns(kind=pl.when(pl.col("fold") == 0).then(flipped).otherwise("kind"))
    options = {"fold": "fold", "folds": None, "learners": "lda,propagation", "positive": "red"}
    first, second = (linked(each, LINKS, **options).result for each in (table, other))
    rows = first.row_numbers % 3 == 1
    np.testing.assert_array_equal(first.held_out.scores[rows], second.held_out.scores[rows])
    assert (first.held_out.scores[~rows] != second.held_out.scores[~rows]).any()


def test_shuffled_labels_score_at_chance():
    _, whole, links = members(600)
    study = linked(
        whole.drop("bio").with_columns(whole["kind"].shuffle(0)), links,
        learners="lda,cart,propagation",
    )  # fmt: skip
    assert not study.beats_baseline
    assert all(0.44 < row.estimates["accuracy"].value < 0.56 for row in study.result.leaderboard)


def test_sealed_labels_never_travel():
    first = linked(WHOLE, LINKS, "spend", learners="ridge", seal=0.3)
    sealed = pl.Series(~first.model.linked.trained)
    changed = WHOLE.with_columns(spend=pl.when(sealed).then(-pl.col("spend")).otherwise("spend"))
    second = linked(changed, LINKS, "spend", learners="ridge", seal=0.3)
    assert sealed.sum() == 45
    np.testing.assert_array_equal(first.model.predict(WHOLE), second.model.predict(WHOLE))
    assert first.test().estimate["r2"].value > 0.7


def test_test_rows_join_the_graph_as_unlabelled_rows_do():
    blank = pl.concat([OLD, NEW.with_columns(kind=None)])
    apart, inside = linked(OLD, LINKS, test=NEW), linked(blank, LINKS, test=NEW["member", "kind"])
    assert "unknown_ids" not in codes(apart.findings)
    np.testing.assert_array_equal(apart.result.tested.scores, inside.result.tested.scores)
    np.testing.assert_array_equal(
        apart.model.predict_proba(NEW), linked(blank, LINKS).model.predict_proba(NEW)
    )


def test_test_rows_whose_links_were_forgotten_are_counted():
    old = LINKS.join(OF_NEW, on=["from", "to"], how="anti")
    said = [each.message for each in linked(OLD, old, run=outsample.preview, test=NEW).findings]
    assert any(each.startswith("There is no link for 20 rows, which is 0% of") for each in said)


def test_a_page_names_unknown_ids_only_if_rows_may_be_shown():
    study = linked(OLD["member", "kind"], LINKS)
    [unknown] = [each.message for each in study.findings if each.code == "unknown_ids"]
    first = unknown.split('"')[1]
    assert first in study._page(True)
    assert first not in study._page(False)


def test_a_finished_study_frees_its_training_sets_without_the_collector():
    gc.collect()
    gc.disable()
    try:
        before = sum(type(each) is JobData for each in gc.get_objects())
        linked(TABLE, LINKS)
        assert sum(type(each) is JobData for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_threads_do_not_change_a_study():
    one, two = (linked(TABLE, LINKS, learners="lda,propagation", threads=n) for n in (1, 2))
    assert one.result.links == two.result.links
    np.testing.assert_array_equal(one.model.predict_proba(HIDDEN), two.model.predict_proba(HIDDEN))


@pytest.mark.usefixtures("hub")
def test_an_embedded_text_is_smoothed_and_found_by_id():
    model = linked(TABLE, LINKS, embed="bio").model
    assert model.members[0].fitted.steps[0].smoothed.topics.view.embeddings
    np.testing.assert_allclose(model.predict_proba(HIDDEN[["member"]]), model.predict_proba(HIDDEN))


def test_training_rows_are_left_out_of_a_test(study):
    tested = linked(TABLE, LINKS).test(WHOLE)
    assert len(tested.test_set.predictions) == len(HIDDEN)
    [left_out] = [each.message for each in tested.findings if each.code == "trained_ids"]
    assert f"({len(TABLE) - len(HIDDEN)} in all)" in left_out
    with pytest.raises(InputError, match="id of a training row"):
        study.test(TABLE)


def test_an_id_alone_predicts_as_its_row_does_in_any_batch_and_after_saving(
    study, tmp_path, monkeypatch
):
    expected = study.model.predict_proba(HIDDEN)
    study.save(tmp_path / "study", report=False)
    model = outsample.load(tmp_path / "study").model
    np.testing.assert_array_equal(model.predict_proba(HIDDEN[["member"]]), expected)
    np.testing.assert_allclose(model.predict_proba(HIDDEN[3]), expected[3:4], atol=1e-6)
    monkeypatch.setattr(models, "BATCH_ROWS", 7)
    np.testing.assert_allclose(model.predict_proba(HIDDEN.reverse())[::-1], expected, atol=1e-6)
    written = study.unlabelled.sort("row")
    assert written["member"].to_list() == HIDDEN["member"].to_list()
    np.testing.assert_allclose(written["probability_green"], expected[:, 0], atol=1e-6)


def test_a_new_row_with_a_known_rows_cells_and_links_gets_its_prediction(study):
    twins = HIDDEN.with_columns("twin of " + pl.col("member"))
    known = HIDDEN["member"].implode()
    links = pl.concat(
        LINKS.filter(pl.col(end).is_in(known)).with_columns(("twin of " + pl.col(end)).alias(end))
        for end in LINKS.columns
    )
    found = study.model.predict_proba(twins, links=links)
    np.testing.assert_allclose(found, study.model.predict_proba(HIDDEN), atol=1e-6)


def test_new_rows_are_told_what_became_of_their_links(earlier):
    with pytest.warns(FindingWarning, match="neither end in the study's graph"):
        assert np.mean(earlier.predict(NEW, links=OF_NEW) == NEW["kind"].to_numpy()) > 0.85
    with pytest.warns(FindingWarning, match='20 rows with an unknown id: "m130"'):
        earlier.predict(NEW)
    with pytest.warns(FindingWarning, match="1 new link between rows of the study's graph"):
        earlier.predict(OLD.head(1), links=[("m0", "m1")])
    with pytest.raises(InputError, match='has only ids, and the study\'s graph has no row "m130"'):
        earlier.predict(NEW[["member"]], links=OF_NEW)
    with pytest.raises(InputError, match='no column "member"'):
        earlier.predict(NEW.drop("member"))


def test_reasons_count_the_links_as_one_column_and_add_up(study):
    reasons = study.model.explain(HIDDEN[["member"]].head(4), threads=1)
    assert list(reasons.columns) == ["age", "plan", "bio", "(the links)"]
    positive = study.model.predict_proba(HIDDEN.head(4))[:, study.model.target.positive]
    np.testing.assert_allclose(reasons.base + reasons.values.sum(axis=1), positive, atol=1e-5)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("kind", {"group": "shop"}),
        ("kind", {"time": "day"}),
        ("kind", {"weight": "day"}),
        ("kind", {"resample": "bootstrap", "repeats": 3}),
        ("kind", {"resample": "holdout", "folds": None, "time_limit": 60}),
        ("kind", {"follow_up": "day", "horizon": 100, "positive": "red", "learners": "logistic"}),
        ("spend", {"exposure": "day", "learners": "glm,propagation", "task": "regress"}),
        ("spend", {"task": "ordinal", "learners": "ridge,propagation"}),
        ("spend", {"query": "shop", "learners": "ridge"}),
    ],
)
def test_links_go_with_the_other_roles(target, options):
    grade = (pl.col("spend") / 4).round().clip(0, 3)
    table = TABLE.drop("bio").with_columns(spend=grade, day=pl.int_range(150))
    table = table.with_columns(shop=pl.col("day") // 6) if "shop" in options.values() else table
    table = table if "day" in options.values() else table.drop("day")
    study = linked(table, LINKS, target, **{"learners": "lda,propagation", **options})
    assert not study.result.left_out
    assert "unknown_ids" not in codes(study.findings)
    assert ("undated_links" in codes(study.findings)) == ("time" in options)
    assert study.result.links.gains
    json.dumps(study.to_json(), allow_nan=False)


def test_propagation_of_ordered_classes_goes_along_the_links():
    table, _, links = members(classes=3)
    only = "propagation_ordinal"
    study = linked(table, links, order=["red", "green", "blue"], learners=only, choose=only)
    assert isinstance(study.model.members[0].fitted.inner.regression, AlongLinks)
    assert study.estimate["accuracy"].value > 0.8


def test_a_wide_table_keeps_to_its_monotone_column():
    noise = np.random.default_rng(0).normal(size=(150, 30))
    table = TABLE.drop("bio").hstack(pl.DataFrame(noise))
    model = linked(table, LINKS, "spend", learners="ridge", increasing="age").model
    older = table.with_columns(pl.col("age") + 0.5)
    assert (model.predict(older) >= model.predict(table) - 1e-9).all()


def test_a_sparse_table_is_smoothed_and_kept_as_it_is(tmp_path):
    lines = ["@relation members", *(f"@attribute x{n} numeric" for n in range(1200))]
    lines += ["@attribute member string", "@attribute kind {red,green}", "@data"]
    for n, (member, kind) in enumerate(TABLE["member", "kind"].iter_rows()):
        lines.append(f"{{{n % 40} 1, {100 + 7 * n} 2, 1200 {member}, 1201 {kind or '?'}}}")
    (path := tmp_path / "members.arff").write_text("\n".join(lines), "utf-8")
    options = {"learners": "logistic", "effort": "quick", "folds": 3, "threads": 1, "report": False}
    model = outsample.compare(path, "kind", links=LINKS, id="member", **options).model
    assert model.schema.sparse_width > 1000
    np.testing.assert_allclose(model.predict_proba(path), model.predict_proba(TABLE[["member"]]))


def test_cross_validate_takes_links():
    table = TABLE["member", "kind"]
    grid = outsample.cross_validate(
        "propagation", table, "kind", links=LINKS, id="member", measure="accuracy", threads=1
    )
    assert grid.scores.mean(axis=1).min() > 0.85


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"max_columns": 1}, "--max-columns does not go with --links"),
        ({"choose": "readable"}, "--choose readable does not go"),
        ({"choose": "sql"}, "--choose sql does not go"),
        ({"id": None}, "go together"),
        ({"links": None}, "go together"),
        ({"id": "kind"}, "both the target and the id"),
        ({"id": "plan"}, "repeats an id"),
    ],
)
def test_options_that_do_not_go_with_links_are_refused(options, error):
    with pytest.raises(InputError, match=error):
        outsample.compare(TABLE, "kind", **{"links": LINKS, "id": "member", **options})


def test_what_cannot_use_a_graph_says_so(study, tmp_path):
    with pytest.raises(InputError, match="reads links cannot be exported"):
        outsample.export(study, "sql", tmp_path / "model.sql")
    with pytest.raises(InputError, match="cannot be monitored"):
        outsample.monitor(study, HIDDEN)
    plain = outsample.compare(WHOLE["age", "kind"], "kind", learners="lda", effort="quick")
    with pytest.raises(InputError, match="trained without links"):
        plain.model.predict(WHOLE, links=LINKS)
