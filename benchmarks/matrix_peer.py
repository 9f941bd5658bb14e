"""The short scripts that someone would write in place of each command: `JOB FILE...`.

Each imports only what it needs, and prints its answer as JSON.
"""

import json
import pickle
import sys
from pathlib import Path

TOPICS, MOST_LEVELS = 12, 64  # ours, which importing would make the peer pay for


def read(table):
    import polars as pl

    return pl.read_csv(table, infer_schema_length=1000) if isinstance(table, str) else table


def load(model):
    return pickle.loads(Path(model).read_bytes()) if isinstance(model, str) else model


def start(table):
    """What a search or a sweep does before its first fit."""
    import sklearn.compose
    import sklearn.model_selection  # noqa: F401

    return len(read(table))


def inspect(table):
    import polars as pl

    frame = read(table)
    print(frame.describe(percentiles=None), frame.select(pl.all().n_unique()), file=sys.stderr)
    return frame.null_count().row(0)


def show(model):
    return repr(load(model))


def outputs(model, frame):
    """The columns that `outsample predict` adds, but for a regression's interval."""
    if not hasattr(model, "classes_"):
        return {"predicted": model.predict(frame)}
    shares = model.predict_proba(frame)
    named = zip(model.classes_, shares.T, strict=True)
    columns = {f"probability_{label}": share for label, share in named}
    return {"predicted": model.classes_.astype(str)[shares.argmax(axis=1)], **columns}


def predict(model, table, out):
    frame = read(table)
    frame.with_columns(**outputs(load(model), frame)).write_csv(out)


def test(model, table):
    frame = read(table)
    return score(frame.with_columns(**outputs(load(model), frame)))


def score(table):
    """The usual measures, with no intervals."""
    from sklearn import metrics

    frame = read(table)
    if frame["y"].dtype.is_numeric():
        y, predicted = frame["y"].to_numpy(), frame["predicted"].to_numpy()
        measures = (metrics.mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        return [measure(y, predicted) for measure in measures]
    shares = frame.select("^probability_.*$")
    codes = {name.removeprefix("probability_"): code for code, name in enumerate(shares.columns)}
    y, predicted = (frame[name].replace_strict(codes).to_numpy() for name in ("y", "predicted"))
    shares, labels = shares.to_numpy(), list(codes.values())
    metrics.classification_report(y, predicted, zero_division=0)
    metrics.confusion_matrix(y, predicted)
    scores = shares[:, 1] if len(labels) == 2 else shares
    return [
        metrics.accuracy_score(y, predicted),
        metrics.cohen_kappa_score(y, predicted),
        metrics.matthews_corrcoef(y, predicted),
        metrics.log_loss(y, shares, labels=labels),
        metrics.brier_score_loss(y, shares, labels=labels),
        metrics.roc_auc_score(y, scores, multi_class="ovr", labels=labels),
    ]


def nearest(table, queries, out=None):
    import polars as pl
    from sklearn.neighbors import NearestNeighbors

    frame = read(table).drop("y")
    encoding = encoder(frame, labelled=False)
    index = NearestNeighbors(n_neighbors=5).fit(encoding.fit_transform(frame))
    distances, indices = index.kneighbors(encoding.transform(read(queries)))
    if out:
        pl.DataFrame({"neighbour": indices.ravel(), "distance": distances.ravel()}).write_csv(out)
    return distances.mean()


def encoder(frame, view="dense", labelled=True):
    """Our columns, as near as may be. A view is "dense", "sparse", or "codes" for trees."""
    from sklearn import preprocessing
    from sklearn.compose import make_column_transformer
    from sklearn.impute import MissingIndicator, SimpleImputer
    from sklearn.model_selection import KFold
    from sklearn.pipeline import make_pipeline

    numbers = [name for name in frame.columns if name.startswith("x")]
    gapped = [name for name in numbers if frame[name].has_nulls()]
    kinds = [name for name in frame.columns if name.startswith("kind")]
    many = [name for name in kinds if labelled and frame[name].n_unique() > MOST_LEVELS]
    kinds = [name for name in kinds if name not in many]
    scaled = make_pipeline(preprocessing.StandardScaler(), SimpleImputer())
    flags = preprocessing.OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS + 1)
    codes = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    parts = [(scaled, numbers), (MissingIndicator(features="all"), gapped)]
    parts.append((codes if view == "codes" else flags, kinds))
    folds = KFold(5, shuffle=True, random_state=0)
    effects = preprocessing.TargetEncoder(target_type="continuous", cv=folds)
    parts.append((make_pipeline(effects, preprocessing.StandardScaler()), many))
    if "text" in frame.columns:
        parts.append((terms(view), "text"))
    return make_column_transformer(*parts, sparse_threshold=float(view == "sparse"))


def terms(view):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import FeatureUnion, make_pipeline
    from sklearn.preprocessing import StandardScaler

    alike = {"min_df": 2, "sublinear_tf": True}
    parts = {
        "words": TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **alike),
        "characters": TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **alike),
    }
    both = FeatureUnion(list(parts.items()), transformer_weights=dict.fromkeys(parts, 4))
    if view == "sparse":
        return both
    return make_pipeline(both, TruncatedSVD(TOPICS, random_state=0), StandardScaler())


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
