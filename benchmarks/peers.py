"""Each of our settings as a scikit-learn pipeline that fits the same model."""

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import dummy, ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, QuantileTransformer, StandardScaler

from outsample.learners.boosting import LONGEST_LOG_STEP, LONGEST_STEP
from outsample.learners.lightgbm import layout_for
from outsample.views.standard import softened

UNSCALED = {"baseline", "cart", "forest", "extra_trees", "adaboost", "boosting"}


def peer(name, setting, X, y):
    """X and y only set the scale of what we state relatively. Floats in y mean regression."""
    setting, steps = dict(setting), []
    setting.pop("generate", None)  # the peer has no such step, and is spared it
    # "auto" may do nothing, so the peer is spared it.
    if setting.pop("transform", None) == "quantile":
        steps.append(QuantileTransformer(n_quantiles=100, output_distribution="normal"))
    if name not in UNSCALED:
        steps.append(StandardScaler())
    if kept := setting.pop("select", None):
        steps.append(SelectKBest(f_regression if is_numeric(y) else f_classif, k=kept))
    if components := setting.pop("pca", None):
        steps.append(PCA(components, random_state=0))
    return make_pipeline(*steps, MODELS[name](X[:, : components or kept or None], y, **setting))


def is_numeric(y):
    return y.dtype.kind == "f"


def either(module, family, y):
    return getattr(module, family + ("Regressor" if is_numeric(y) else "Classifier"))


def largest_alpha(X, y):
    """The least lasso penalty that leaves every coefficient at zero."""
    targets = y[:, None] if is_numeric(y) else np.eye(y.max() + 1)[y]
    return np.abs((targets - targets.mean(axis=0)).T @ X).max() / len(y)


class Lasso(BaseEstimator):
    """With its penalty relative to the training rows' largest, as ours is."""

    def __init__(self, relative_alpha=1.0, l1_ratio=1.0):
        self.relative_alpha, self.l1_ratio = relative_alpha, l1_ratio

    def fit(self, X, y):
        alpha = self.relative_alpha * largest_alpha(X, y) / self.l1_ratio
        if is_numeric(y):
            model = linear_model.ElasticNet(alpha, l1_ratio=self.l1_ratio)
        else:
            C = 1 / (alpha * len(y))
            model = linear_model.LogisticRegression(C=C, l1_ratio=self.l1_ratio, solver="saga")
        self.model_ = model.fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


def cart(X, y, cp, min_samples_leaf):
    impurity = y.var() if is_numeric(y) else 1 - np.square(np.bincount(y) / len(y)).sum()
    family = either(tree, "DecisionTree", y)
    return family(ccp_alpha=cp * impurity, min_samples_leaf=min_samples_leaf, random_state=0)


def glm(X, y, power, relative_alpha):
    alpha = relative_alpha * y.mean() ** (2 - power)
    return linear_model.TweedieRegressor(power=power, alpha=alpha, max_iter=1000)


def polynomial(X, y, degree, alpha):
    powers = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(powers, StandardScaler(), linear_model.Ridge(alpha))


def perceptron(X, y, max_iter):
    return linear_model.SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=1, average=True, tol=None,
        max_iter=max_iter, random_state=0,
    )  # fmt: skip


def support_vectors(X, y, gamma_factor=1.0, **setting):
    gamma = gamma_factor / X.shape[1]
    return (
        standard_target(svm.SVR(gamma=gamma, **setting))
        if is_numeric(y)
        else svm.SVC(gamma=gamma, **setting)
    )


class MaternRidge(BaseEstimator):
    """With its distances relative to the training rows' spread, as ours are."""

    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        X = softened(X)
        kernel = Matern(np.sqrt(6 * X.var(axis=0).sum()), nu=1.5)
        self.model_ = standard_target(KernelRidge(self.alpha, kernel=kernel)).fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(softened(X))


def adaboost(X, y, max_depth, n_estimators):
    stump = tree.DecisionTreeClassifier(max_depth=max_depth)
    return ensemble.AdaBoostClassifier(stump, n_estimators=n_estimators, random_state=0)


def boosting(X, y, **setting):
    alike = {"n_jobs": 1, "verbosity": -1, "subsample_freq": 1, **layout_for(X)}
    if setting.get("objective"):
        alike["max_delta_step"] = LONGEST_LOG_STEP
    if is_numeric(y):
        return LGBMRegressor(**setting, **alike)
    return LGBMClassifier(**setting, **alike, max_delta_step=LONGEST_STEP)


PLAIN_NETWORK = {"solver": "adam", "activation": "relu"} | dict.fromkeys(
    ["scale_rate", "weight_decay", "label_smoothing", "n_ramps"], 0
)


def network(X, y, hidden_layers, hidden_units, n_networks=1, **setting):
    """Each side stops early by its own rule: ours watches the loss, and theirs the accuracy."""
    # scikit-learn has only a plain network, so it is spared the rest.
    setting = {name: value for name, value in setting.items() if name not in PLAIN_NETWORK}
    stops = setting.get("validation_fraction") != 0
    family = either(neural_network, "MLP", y)
    setting["hidden_layer_sizes"] = [hidden_units] * hidden_layers
    networks = [
        (f"network {seed}", family(early_stopping=stops, random_state=seed, **setting))
        for seed in range(n_networks)
    ]
    if is_numeric(y):
        return standard_target(ensemble.VotingRegressor(networks))
    return ensemble.VotingClassifier(networks, voting="soft")


def standard_target(regressor):
    return TransformedTargetRegressor(regressor, transformer=StandardScaler())


def plain(family, **fixed):
    return lambda X, y, **setting: family(**setting, **fixed)


def by_task(module, family, **fixed):
    return lambda X, y, **setting: either(module, family, y)(**setting, **fixed)


MODELS = {
    "baseline": by_task(dummy, "Dummy"),
    "linear": plain(linear_model.LinearRegression),
    "ridge": lambda X, y, alpha: (
        linear_model.Ridge if is_numeric(y) else linear_model.RidgeClassifier
    )(alpha),
    "lasso": plain(Lasso),
    "logistic": plain(linear_model.LogisticRegression, max_iter=1000),
    "glm": glm,
    "lda": plain(LinearDiscriminantAnalysis, solver="lsqr"),
    "naive_bayes": lambda X, y, var_smoothing, alpha=None: GaussianNB(var_smoothing=var_smoothing),
    "perceptron": perceptron,
    "cart": cart,
    "qda": plain(QuadraticDiscriminantAnalysis, tol=0),
    "polynomial": polynomial,
    "knn": by_task(neighbors, "KNeighbors"),
    "svm": support_vectors,
    "kernel_ridge": lambda X, y, alpha, n_iter: MaternRidge(alpha),
    "adaboost": adaboost,
    "forest": by_task(ensemble, "RandomForest", random_state=0),
    "extra_trees": by_task(ensemble, "ExtraTrees", random_state=0),
    "boosting": boosting,
    "network": network,
}
