"""`JOB`: the script that someone would write in its place, which imports only what it needs.

The process's time up to the end of its first run stands beside our command's. The call alone, with
everything loaded, stands beside our function.
"""

import importlib
import resource
import sys
import time
import warnings
from pathlib import Path

from benchmarks.matrix.encoding import encoder, numbers_of
from benchmarks.matrix.work import (
    Scaled,
    Work,
    best_of_a_few,
    brief_for,
    coverage,
    keep,
    loss,
    mean_and_error,
    once,
    read,
    unpickled,
)

COMPILES = ("reasons",)  # at their first call
PICTURE_ENCODER, TEXT_ENCODER = "facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"
SUMMARISED = 100  # documents that sumy is timed on


def write(X, columns):
    import polars as pl

    frame = X.with_columns(**columns) if isinstance(X, pl.DataFrame) else pl.DataFrame(columns)
    frame.write_csv("theirs.csv")


def searching(job, search, *inputs):
    """`searches` imports every learner, and some of ours, which a script is spared."""
    import sklearn.compose
    import sklearn.model_selection  # noqa: F401

    def call():
        searches = importlib.import_module("benchmarks.matrix.searches")
        return getattr(searches, search)(*inputs, brief_for(job))

    return Work(call, list)


def compare():
    return searching("compare", "nested_search", *read("table"))


def standard():
    return searching("standard", "nested_search", *read("table"))


def estimator():
    return searching("estimator", "nested_search", *read("table"))


def cross_validate():
    return searching("cross_validate", "grid", *read("table"))


def cluster():
    return searching("cluster", "sweep", read("table")[0])


def unlabelled():
    return searching("unlabelled", "spreading_search", *read("table"))


def links():
    import polars as pl

    return searching("links", "graph_search", *map(pl.read_csv, ("accounts.csv", "transfers.csv")))


def pictures():
    import torch
    from PIL import Image
    from transformers import AutoImageProcessor, AutoModel

    files = sorted(Path("pictures").glob("*/*"))
    prepare, model = (
        each.from_pretrained(PICTURE_ENCODER) for each in (AutoImageProcessor, AutoModel)
    )

    @torch.inference_mode()
    def encode(batch):
        inputs = prepare([*map(Image.open, batch)], return_tensors="pt")
        return model(**inputs).pooler_output.numpy()

    labels = [file.parent.name for file in files]
    return searching("pictures", "encoded_search", encode, files, {}, labels)


def embed():
    import torch
    from transformers import AutoModel, AutoTokenizer

    X, y = read("table")
    prepare, model = (each.from_pretrained(TEXT_ENCODER) for each in (AutoTokenizer, AutoModel))

    @torch.inference_mode()
    def encode(batch):
        inputs = prepare(batch, padding=True, truncation=True, return_tensors="pt")
        mask = inputs["attention_mask"][:, :, None]
        return ((model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).numpy()

    return searching("embed", "encoded_search", encode, X["text"].to_list(), X.to_dict(), y)


def outputs(model, X):
    """The columns that `outsample predict` adds, but for a regression's interval."""
    if not hasattr(model, "classes_"):
        return {"predicted": model.predict(X)}
    shares = model.predict_proba(X)
    named = zip(model.classes_, shares.T, strict=True)
    columns = {f"probability_{label}": share for label, share in named}
    return {"predicted": model.classes_.astype(str)[shares.argmax(axis=1)], **columns}


def predict():
    model, (X, y) = unpickled("pipeline"), read("new")
    return Work(
        lambda: model.predict(X),
        lambda predicted: loss(predicted, y),
        lambda: write(X, outputs(model, X)),
    )


def one_row():
    model, row = unpickled("pipeline"), read("few")[0][:1]
    return Work(lambda: model.predict(row))


def level():
    import numpy as np

    model, conformal, (X, y) = unpickled("pipeline"), unpickled("conformal"), read("new")
    classes, y = getattr(model, "classes_", None), y.to_numpy()
    method = conformal.predict_interval if classes is None else conformal.predict_set

    def call():
        return method(model[:-1].transform(X))[1][:, :, 0]

    def covered(found):
        if classes is None:
            return coverage((found[:, 0] <= y) & (y <= found[:, 1]))
        return coverage(found[np.arange(len(y)), classes.searchsorted(y)])

    return Work(
        call, covered, lambda: write(X, {f"limit_{at}": each for at, each in enumerate(call().T)})
    )


def reasons():
    """Its exact explainers of trees and of a linear regression, or else two orders a row."""
    import shap

    model, background, X = unpickled("pipeline"), unpickled("background"), read("few")[0]
    final, classes, options = model[-1], hasattr(model, "classes_"), {}
    if not hasattr(final, "coef_"):
        explainer = shap.TreeExplainer(
            final, background, "probability" if classes else "raw", "interventional"
        )
        options = {"check_additivity": False}
    elif classes:
        explainer = shap.PermutationExplainer(
            lambda rows: final.predict_proba(rows)[:, 1], background
        )
        options = {"max_evals": 3 * (2 * background.shape[1] + 1), "silent": True}
    else:
        explainer = shap.LinearExplainer(final, background)
    return Work(
        lambda: explainer(model[:-1].transform(X), **options).values,
        lambda values: values[:, : len(numbers_of(X))].ravel(),
    )


def usual_measures(frame):
    """With no intervals. The first is the accuracy or the mean squared error."""
    from sklearn import metrics

    if frame["label"].dtype.is_float():
        y, predicted = frame["label"].to_numpy(), frame["predicted"].to_numpy()
        measures = (metrics.mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
        return [measure(y, predicted) for measure in measures]
    shares = frame.select("^probability_.*$")
    codes = {name.removeprefix("probability_"): code for code, name in enumerate(shares.columns)}
    y, predicted = (
        frame[name].cast(str).replace_strict(codes).to_numpy() for name in ("label", "predicted")
    )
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


def test():
    import polars as pl

    model, (X, y) = unpickled("pipeline"), read("new")

    def call():
        usual_measures(frame := pl.DataFrame({**outputs(model, X), "label": y}))
        return frame["predicted"]

    return Work(call, lambda predicted: loss(predicted, y))


def score():
    import polars as pl
    import sklearn.metrics  # noqa: F401

    frame = pl.read_csv("scored")
    return Work(lambda: usual_measures(frame), lambda values: values[:1])


def monitor():
    """The Kolmogorov-Smirnov and chi-squared tests. Evidently runs the same, but slower."""
    import polars as pl
    from scipy import stats

    model, old, new = unpickled("pipeline"), read("table")[0], pl.read_csv("unlabelled")
    before = [*outputs(model, old[:1_000]).values()][-1]

    def p_value(first, second):
        if first.dtype.is_numeric():
            return stats.ks_2samp(first.drop_nulls(), second.drop_nulls(), method="asymp").pvalue
        counts = first.value_counts().join(second.value_counts(), first.name, "full").fill_null(0)
        return stats.chi2_contingency(counts.select("^count.*$").to_numpy()).pvalue

    def call():
        stats.ks_2samp(before, [*outputs(model, new).values()][-1], method="asymp")
        return {name: p_value(old[name], new[name]) for name in old.columns}

    return Work(call, lambda p: [p["x0"] < 0.01 / len(p)])


def export():
    """Only the last step, since skl2onnx cannot convert all of the encoders."""
    import numpy as np
    import onnxruntime

    model = unpickled("pipeline")
    final, rows = model[-1], model[:-1].transform(read("queries")[0][:500]).astype(np.float32)
    if hasattr(final, "booster_"):
        from onnxmltools import convert_lightgbm as convert
        from onnxmltools.convert.common.data_types import FloatTensorType
    else:
        from skl2onnx import convert_sklearn as convert
        from skl2onnx.common.data_types import FloatTensorType

    def call():
        made = convert(final, initial_types=[("X", FloatTensorType([None, rows.shape[1]]))])
        Path("theirs.onnx").write_bytes(made.SerializeToString())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        found = onnxruntime.InferenceSession("theirs.onnx", options).run(None, {"X": rows})[0]
        return loss(found.ravel(), final.predict(rows))[0]

    return Work(call, lambda gap: [gap < 1e-2])


def nearest():
    from sklearn.neighbors import NearestNeighbors

    X, queries = read("table")[0], read("queries")[0]

    def call():
        encoding = encoder(X, labelled=False)
        index = NearestNeighbors(n_neighbors=5).fit(encoding.fit_transform(X))
        return index.kneighbors(encoding.transform(queries))

    def script():
        distances, indices = call()
        write(None, {"neighbour": indices.ravel(), "distance": distances.ravel()})

    return Work(call, lambda found: [found[0].mean()], script)


def inspect():
    X = read("table")[0]
    if not hasattr(X, "columns"):
        return Work(lambda: str(X.getnnz(axis=0)))
    import polars as pl

    return Work(lambda: f"{X.describe(percentiles=None)} {X.select(pl.all().n_unique())}")


def load():
    return Work(lambda: unpickled("pipeline"), script=lambda: repr(unpickled("pipeline")))


def baskets():
    """One training set is timed. The answer is the best setting's hit rate."""
    import fim
    import numpy as np
    import polars as pl
    from implicit.nearest_neighbours import CosineRecommender
    from scipy.sparse import csr_matrix

    frame, brief = pl.read_csv("table"), brief_for("baskets")

    def incidence():
        items = frame["item"].cast(pl.Categorical).to_physical().to_numpy()
        return csr_matrix((np.ones(len(frame), "f"), (frame["basket"].to_numpy(), items)))

    def similarities(train):
        lists = np.split(train.indices, train.indptr[1:-1])
        fim.arules(
            [each.tolist() for each in lists], supp=-brief["support"], conf=0, zmax=4, report="acl"
        )
        for neighbours in (20, 100):
            model = CosineRecommender(neighbours, num_threads=1)
            model.fit(train, show_progress=False)
            yield model.similarity.astype("f").toarray()
        gram = (train.T @ train).toarray()
        for penalty in (30, 10, 3, 1, 0.3):
            inverse = np.linalg.inv(
                gram + penalty * gram.diagonal().mean() * np.eye(len(gram), dtype="f")
            )
            yield -inverse / inverse.diagonal()

    def best_hits(train, known):
        rows, found = np.arange(known.shape[0]), []
        at = known.indptr[:-1] + np.random.default_rng(0).integers(np.diff(known.indptr))
        hidden, known.data[at] = known.indices[at], 0
        for similarity in similarities(train):
            scores = known @ similarity
            scores[known.nonzero()] = -np.inf
            found.append((scores > scores[rows, hidden, None]).sum(axis=1) < 10)
        return max(found, key=np.mean)

    def call():
        reading = once(incidence)
        fit = once(lambda: best_hits(reading.result[brief["train"]], reading.result[brief["test"]]))
        return Scaled(fit.result, reading.seconds + fit.seconds * brief["training_sets"])

    return Work(call, mean_and_error)


def topics():
    """Both methods are timed on one half, at the k that we chose."""
    from sklearn import decomposition, metrics
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    (X, y), brief = read("table"), brief_for("topics")

    def fits(counts):
        weighted = TfidfTransformer().fit_transform(counts)
        dirichlet = decomposition.LatentDirichletAllocation(brief["k"], random_state=0)
        dirichlet.fit(counts[::2]).transform(counts[1::2])
        return decomposition.NMF(brief["k"], random_state=0).fit(weighted[::2]).transform(weighted)

    def call():
        counting = once(lambda: CountVectorizer(min_df=2).fit_transform(X["text"]))
        fitting = once(lambda: fits(counting.result))
        return Scaled(fitting.result, counting.seconds + 2 * brief["ks"] * fitting.seconds)

    return Work(
        call, lambda shares: [metrics.normalized_mutual_info_score(y, shares.argmax(axis=1))]
    )


def sentences():
    import numpy as np
    from sentencex import segment

    from benchmarks.lexrank import by_sumy

    texts = read("table")[0]["text"]

    def call():
        run = once(lambda: by_sumy(texts[:SUMMARISED], 3, lambda text: segment("en", text)))
        return Scaled(run.result, run.seconds * len(texts) / SUMMARISED)

    return Work(call, lambda rows: [np.mean([each[-1] == "." for row in rows for each in row])])


def main(job):
    warnings.simplefilter("ignore")  # about convergence
    work = globals()[job]()
    ready, first = time.process_time(), once(work.script or work.call)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    run = best_of_a_few(work.call, None if work.script or job in COMPILES else first)
    figures = {"seconds": run.seconds, "whole": ready + first.seconds, "megabytes": megabytes}
    keep(job, "peer", answer=work.answer(run.result), **figures)


if __name__ == "__main__":
    main(sys.argv[1])
