"""Every export answers as its model does, wherever it is run."""

import functools
import importlib
import sqlite3
from dataclasses import replace
from datetime import datetime

import numpy as np
import onnx
import onnxruntime
import polars as pl
import pytest

import outsample
from outsample.errors import InputError
from outsample.exporting import exports, onnx_model, running
from outsample.exporting.checking import largest_gap
from outsample.exporting.describing.model import BEYOND_SQL, described, own_fit
from outsample.exporting.describing.scores import scores_of
from outsample.exporting.describing.steps import after
from outsample.exporting.probes import probes
from outsample.exporting.sql import forests, query
from outsample.exporting.sql.dialects import DIALECTS, SQLITE
from outsample.learners.catalogue import CATALOGUE, learner_class
from outsample.model.ensemble import Ensemble
from outsample.storage import values
from outsample.storage.upgrades import FORMAT
from outsample.storage.values import modules_by_tag
from outsample.tasks.calibration import Calibration
from outsample.tasks.decision import Decision
from tests.exporting import models
from tests.exporting.models import HOSTILE, named
from tests.studies import quick

pytestmark = pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
SQL_ROUNDING = 1e-9  # far inside the promise of 1e-5, which networks need


@functools.cache
def case(name):
    model = named(name)
    graph = described(model)
    return model, graph, probes(model, graph, 150)


def in_sql(model):
    return not any(isinstance(own_fit(member), BEYOND_SQL) for member in model.members)


def answers(database, graph, rows):
    dialect, connection = database
    try:
        text = query.written(graph, DIALECTS[dialect], "rows", ["key"], "")
        return running.in_database(connection, text, rows, "key")
    finally:
        connection.execute('DROP TABLE IF EXISTS "rows"')


@pytest.mark.parametrize("name", models.names())
def test_onnx_matches_the_model(name):
    model, graph, rows = case(name)
    content = onnx_model.written(graph, "")
    onnx.checker.check_model(content, full_check=True)
    assert largest_gap(model, rows, running.in_onnx_runtime(content, rows)) < 1e-5


@pytest.mark.parametrize("name", models.names())
def test_sql_matches_the_model_or_is_refused_by_name(name, database):
    model, graph, rows = case(name)
    if in_sql(model):
        assert largest_gap(model, rows, answers(database, graph, rows)) < SQL_ROUNDING
        return
    with pytest.raises(InputError, match=r"(?s)SQL does not cover \w+.*--choose sql"):
        exports.to_sql(model, DIALECTS[database[0]], "rows", [])


@pytest.mark.parametrize("name", ["symmetric", "level-sets", "soft-forest", "deep-tree"])
def test_the_forms_for_large_forests_match_too(name, duck, lite, monkeypatch):
    monkeypatch.setitem(DIALECTS, "duckdb", replace(DIALECTS["duckdb"], most_cases=0))
    monkeypatch.setitem(DIALECTS, "sqlite", replace(SQLITE, most_constants=0))
    model, graph, rows = case(name)
    for database in (("duckdb", duck), ("sqlite", lite)):
        assert largest_gap(model, rows, answers(database, graph, rows)) < SQL_ROUNDING


def test_every_learner_is_exported_and_says_truly_whether_sql_covers_it():
    for name in CATALOGUE:
        assert f"format-{FORMAT}/{name}" in models.names()
        model = named(f"format-{FORMAT}/{name}")
        assert [member.learner for member in model.members] == [name]
        assert learner_class(name).in_sql == in_sql(model), name


def test_every_storable_fit_and_step_has_an_export_or_a_refusal():
    modules = map(importlib.import_module, set(modules_by_tag().values()))
    classes = {
        each
        for module in modules
        if module.__name__.startswith(("outsample.learners", "outsample.views"))
        for each in vars(module).values()
        if isinstance(each, type) and each in values._TAGS
    }
    fits = {each for each in classes if hasattr(each, "predict") and hasattr(each, "pick")}
    steps = {each for each in classes if hasattr(each, "apply") and hasattr(each, "renamed")}
    assert min(len(fits), len(steps)) >= 10
    assert not steps - after.registry.keys(), "add it to exporting/describing/steps.py"
    assert not fits - scores_of.registry.keys(), "describe or refuse it in exporting/describing/"


def test_the_fits_here_have_what_they_are_meant_to_test():
    assert len(own_fit(named("level-sets").members[0]).trees.level_sets)
    assert own_fit(named("deep-tree").members[0]).grown.nodes["depth"].max() > 15
    assert any(len(term.axes) == 2 for term in own_fit(named("pairs").members[0]).terms[0])


@pytest.fixture(scope="module")
def blend():
    """Recalibrated, and deciding by a threshold on its first class."""
    members = [named(name).members[0] for name in ("symmetric", "probability")]
    weights = {"symmetric_boosting": 0.7, "linear": 0.3}
    again = Calibration(1.2, np.array([0.1, -0.1]), 1e-4, straight=6.0)
    ensemble = Ensemble(weights, Decision(0, 0.3), again)
    return replace(named("symmetric"), members=tuple(members), ensemble=ensemble)


@pytest.fixture(scope="module")
def new_rows():
    """Training rows, then some as a later table might have them."""
    odd = {
        HOSTILE: [None, float("inf"), 1e300, -40.0],
        "v1": [0.0, None, -1e9, float("nan")],
        "predicted": [None, 0.0, 1.0, 2.0],
        "kind": ["new", None, "IT'S", ""],
        "colour": ["Red", "GREEN", "mauve", None],
        "shop": ["shop 999", None, "shop 3", "shop 4"],
        "when": [
            None,
            *map(datetime.fromisoformat, ("1969-12-31 23:59", "2024-02-29", "2100-03-01")),
        ],
    }
    return pl.concat([models.table()[:100].select(*odd), pl.DataFrame(odd)])


def test_a_query_gives_what_predict_does_on_a_table_of_the_users_own(
    blend, new_rows, database, tmp_path
):
    dialect, connection = database
    mark = "%s" if dialect == "postgres" else "?"
    table = '"my ""rows""; --"'
    made = outsample.export(blend, out=tmp_path / "m.sql", dialect=dialect, table=table, id="n")
    connection.execute(
        f'CREATE TEMP TABLE {table} (n INTEGER, "a""; drop table rows; --" FLOAT8, v1 FLOAT8, '
        'predicted FLOAT8, kind TEXT, colour TEXT, shop TEXT, "when" TIMESTAMP)'
    )
    for n, (*row, when) in enumerate(new_rows.rows()):
        insert = f"INSERT INTO {table} VALUES ({', '.join([mark] * 8)})"
        connection.execute(insert, (n, *row, when and str(when)))
    found = connection.execute(made.out.read_text("utf-8"))
    header, rows = [each[0] for each in found.description], sorted(found.fetchall())
    assert header == ["n", "predicted", "probability_it's high", "probability_low"]
    np.testing.assert_allclose([row[2:] for row in rows], blend.predict_proba(new_rows), atol=1e-12)
    assert [row[1] for row in rows] == list(blend.predict(new_rows))
    connection.execute(f"DROP TABLE {table}")


def test_onnx_gives_what_predict_does_on_the_users_own_arrays(blend, new_rows, tmp_path):
    made = outsample.export(blend, out=tmp_path / "m.onnx")
    typed = new_rows.with_columns(
        pl.col(pl.String).fill_null(""), pl.col("when").dt.epoch("s") / 86_400
    )
    session = onnxruntime.InferenceSession(made.out)
    inputs = {column.name: column.to_numpy()[:, None] for column in typed}
    predicted, probabilities = session.run(["predicted_", "probabilities"], inputs)
    np.testing.assert_allclose(probabilities, blend.predict_proba(new_rows), atol=1e-12)
    assert list(predicted) == list(blend.predict(new_rows))
    assert 'the output is "predicted_"' in " ".join(repr(made).split())
    assert session.run(None, {name: each[:0] for name, each in inputs.items()})[1].shape == (0, 2)


def test_sqlite_reads_text_as_a_csv_import_leaves_it(tmp_path):
    """Numbers come as text, a gap is '' or NA, and a flag may be 1 or 0."""
    rng = np.random.default_rng(0)
    x, paid = rng.normal(size=60).round(2), rng.random(60) < 0.5
    rows = pl.DataFrame({"x": np.r_[-999, x[1:]], "paid": paid, "y": x + 2 * paid})
    rows.write_csv(tmp_path / "train.csv")
    model = quick(tmp_path / "train.csv", "ridge", missing="-999").model
    made = outsample.export(model, out=tmp_path / "m.sql", dialect="sqlite")
    later = [("0.5", 1), ("", 0), ("NA", "TRUE"), ("-999", " false "), (2, None)]
    (tmp_path / "new.csv").write_text("x,paid\n0.5,1\n,0\nNA,TRUE\n-999, false \n2,\n")
    connection = sqlite3.connect(":memory:")
    connection.execute("CREATE TABLE rows (x, paid)")
    connection.executemany("INSERT INTO rows VALUES (?, ?)", later)
    found = connection.execute(made.out.read_text()).fetchall()
    np.testing.assert_allclose(np.ravel(found), model.predict(tmp_path / "new.csv"), rtol=1e-12)
    connection.execute("ALTER TABLE rows DROP COLUMN x")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        connection.execute(made.out.read_text())
    connection.close()


@pytest.fixture(scope="module")
def padded():
    """A model, and the levels of its own training table, which reading tidied."""
    cells = [" lead", "fixed     ", "tab\t", "return\r", "cafe\u0301", "two words ", "   "]
    rows = pl.DataFrame({"kind": cells * 10, "y": np.arange(70) % 7 + np.arange(70) / 700})
    model = quick(rows, "ridge").model
    expected = model.predict(rows[:7])
    assert len(np.unique(expected.round(3))) == 7
    return model, cells, expected


def test_sql_knows_a_level_as_the_training_table_spelled_it(padded, database, tmp_path):
    (model, cells, expected), (dialect, connection) = padded, database
    made = outsample.export(model, out=tmp_path / "m.sql", dialect=dialect, table="t", id="n")
    mark = "%s" if dialect == "postgres" else "?"
    connection.execute("CREATE TEMP TABLE t (n INTEGER, kind TEXT)")
    for row in enumerate(cells):
        connection.execute(f"INSERT INTO t VALUES ({mark}, {mark})", row)
    found = sorted(connection.execute(made.out.read_text("utf-8")).fetchall())
    connection.execute("DROP TABLE t")
    np.testing.assert_allclose([row[1] for row in found], expected)


def test_onnx_knows_a_level_as_the_training_table_spelled_it(padded, tmp_path):
    model, cells, expected = padded
    session = onnxruntime.InferenceSession(outsample.export(model, out=tmp_path / "m.onnx").out)
    np.testing.assert_allclose(session.run(None, {"kind": [[each] for each in cells]})[0], expected)
    np.testing.assert_allclose(session.run(None, {"kind": [[""]]})[0], expected[-1:])


def test_a_row_without_an_exposure_gets_no_prediction(database):
    _, graph, rows = case(f"format-{FORMAT}/exposure")
    rows = rows.take(np.arange(3)).with_values(rows.position("grade"), np.array([np.nan, -1, 2]))
    assert np.isnan(answers(database, graph, rows).outputs[:, 0]).tolist() == [True, True, False]


def test_a_threshold_on_the_wrong_side_is_caught_and_nothing_is_written(monkeypatch, tmp_path):
    """So the made-up rows do sit on thresholds."""
    right = forests._Trees._test

    def wrong(*arguments):
        swapped = lambda text: text.replace(" > ", " >= ").replace(" <= ", " < ")  # noqa: E731
        return [swapped(part) if isinstance(part, str) else part for part in right(*arguments)]

    monkeypatch.setattr(forests._Trees, "_test", wrong)
    (out := tmp_path / "m.sql").write_text("earlier")
    with pytest.raises(InputError, match="disagrees with the model"):
        outsample.export(named(f"format-{FORMAT}/cart"), out=out, dialect="sqlite")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_wrong_class_is_a_disagreement_even_with_the_right_probabilities():
    model, graph, rows = case(f"format-{FORMAT}/goal")
    right = running.in_onnx_runtime(onnx_model.written(graph, ""), rows)
    assert largest_gap(model, rows, right._replace(predicted=right.predicted[::-1])) == np.inf


def test_a_model_past_the_limit_of_sql_is_refused(monkeypatch):
    monkeypatch.setattr(query, "MOST_TERMS", 100)
    with pytest.raises(InputError, match=r"(?s)takes at most 100\..*--to onnx"):
        exports.to_sql(named("deep-tree"), SQLITE, "rows", [])


def test_choose_sql_saves_the_best_model_that_sql_covers(tmp_path):
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=(2, 150))
    rings = pl.DataFrame({"x": x, "z": z, "y": np.where(x * x + z * z > 1.4, "out", "in")})
    study = quick(rings, "qda,logistic,cart,blend", choose="sql")
    said = study.to_json()
    assert said["leaderboard"][0]["learner"] in ("qda", "blend")
    assert said["sql"]["gives_up"]["value"] > 0
    assert {member.learner for member in study.model.members} <= {"logistic", "cart"}
    assert "As asked, it is the best model that SQL can run" in " ".join(repr(study).split())
    assert outsample.export(study, "sql", tmp_path / "m.sql").largest_gap < SQL_ROUNDING


def test_choose_sql_is_refused_before_any_fit_where_it_cannot_be_met():
    with pytest.raises(InputError, match="SQL covers none of the learners"):
        outsample.preview(models.rows_for("two"), "y", learners="knn", choose="sql")
    with pytest.raises(InputError, match='reads text cannot be exported: "note"'):
        outsample.preview(models.STORED / "format-1/rows.csv", "y", choose="sql")
