"""Every learner, simplest first. Each lives in the module of its name, imported when needed."""

import importlib
from typing import cast

from outsample.errors import InputError, listing, suggestion
from outsample.learners.base import Learner

BASELINE = "baseline"  # it enters every study

CATALOGUE = {
    "baseline": "Baseline",
    "linear": "Linear",
    "ridge": "Ridge",
    "lasso": "Lasso",
    "logistic": "Logistic",
    "glm": "GLM",
    "pairwise": "Pairwise",
    "lda": "LDA",
    "naive_bayes": "NaiveBayes",
    "perceptron": "Perceptron",
    "scorecard": "Scorecard",
    "rules": "Rules",
    "cart": "CART",
    "c45": "C45",
    "bayes_net": "BayesNet",
    "additive": "Additive",
    "qda": "QDA",
    "polynomial": "Polynomial",
    "knn": "KNN",
    "propagation": "Propagation",
    "svm": "SVM",
    "kernel_ridge": "KernelRidge",
    "adaboost": "AdaBoost",
    "forest": "Forest",
    "extra_trees": "ExtraTrees",
    "symmetric_boosting": "SymmetricBoosting",
    "boosting": "Boosting",
    "lambdamart": "LambdaMART",
    "network": "Network",
}

# What scikit-learn, PyCaret, caret and Weka call them.
ALIASES = {
    alias: name
    for name, aliases in {
        "baseline": "dummy zeror null majority",
        "linear": "lm ols linear_regression",
        "lasso": "elastic_net en glmnet",
        "logistic": "lr logit logreg logistic_regression",
        "glm": "poisson gamma tweedie",
        "naive_bayes": "nb gaussian_nb bayes",
        "cart": "dt tree decision_tree rpart",
        "c45": "j48 c4.5 c50",
        "scorecard": "risk_score fasterrisk riskslim",
        "rules": "ripper jrip decision_list",
        "bayes_net": "tan bayesnet bayesian_network",
        "additive": "gam ebm ga2m splines",
        "knn": "kneighbors nearest_neighbors ibk",
        "propagation": "label_spreading label_propagation semi_supervised",
        "svm": "svc svr smo rbfsvm",
        "kernel_ridge": "kr krr gp gaussian_process",
        "adaboost": "ada",
        "forest": "rf random_forest ranger",
        "extra_trees": "et",
        "boosting": "lightgbm lgbm xgboost xgb catboost gbm gbc gradient_boosting",
        "pairwise": "ranksvm ranknet",
        "lambdamart": "lambdarank",
        "network": "mlp nn nnet neural_network",
    }.items()
    for alias in aliases.split()
}


def learner_class(name: str) -> type[Learner]:
    """The learner of this name, or an error that suggests one."""
    if name not in CATALOGUE:
        raise InputError(
            f'there is no learner "{name}".',
            f"{suggestion(name, CATALOGUE, ALIASES)}The learners are: {listing(CATALOGUE, 30)}",
        )
    module = importlib.import_module(f"outsample.learners.{name}")
    return cast(type[Learner], getattr(module, CATALOGUE[name]))
