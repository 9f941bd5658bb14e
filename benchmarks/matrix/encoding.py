"""scikit-learn's encoding of a table's columns."""

TOPICS, MOST_LEVELS = 12, 64  # ours, which importing would make the peer pay for


def numbers_of(frame):
    return [name for name in frame.columns if name.startswith("x")]


def encoder(frame, view="dense", labelled=True):
    """Our columns, as near as may be. A view is "dense", "sparse", or "codes" for trees."""
    from sklearn import preprocessing
    from sklearn.compose import make_column_transformer
    from sklearn.impute import MissingIndicator, SimpleImputer
    from sklearn.model_selection import KFold
    from sklearn.pipeline import make_pipeline

    if not hasattr(frame, "columns"):
        scaled = preprocessing.MaxAbsScaler()
        return scaled if view == "sparse" else main_topics(scaled)
    numbers = numbers_of(frame)
    gapped = [name for name in numbers if frame[name].has_nulls()]
    kinds = [name for name in frame.columns if name.startswith("kind")]
    many = [name for name in kinds if labelled and frame[name].n_unique() > MOST_LEVELS]
    kinds = [name for name in kinds if name not in many]
    scaled = make_pipeline(preprocessing.StandardScaler(), SimpleImputer())
    flags = preprocessing.OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS + 1)
    codes = preprocessing.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    parts = [(scaled, numbers), (MissingIndicator(features="all"), gapped)]
    parts.append(("passthrough", [name for name in frame.columns if name.startswith("embedding")]))
    parts.append((codes if view == "codes" else flags, kinds))
    folds = KFold(5, shuffle=True, random_state=0)
    effects = preprocessing.TargetEncoder(target_type="continuous", cv=folds)
    parts.append((make_pipeline(effects, preprocessing.StandardScaler()), many))
    if "text" in frame.columns:
        parts.append((terms(view), "text"))
    return make_column_transformer(*parts, sparse_threshold=float(view == "sparse"))


def terms(view):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import FeatureUnion

    alike = {"min_df": 2, "sublinear_tf": True}
    parts = {
        "words": TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), **alike),
        "characters": TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), **alike),
    }
    both = FeatureUnion(list(parts.items()), transformer_weights=dict.fromkeys(parts, 4))
    return both if view == "sparse" else main_topics(both)


def main_topics(sparse_columns):
    from sklearn.decomposition import TruncatedSVD
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    return make_pipeline(sparse_columns, TruncatedSVD(TOPICS, random_state=0), StandardScaler())
