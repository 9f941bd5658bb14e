"""Which learners are equations."""

from outsample.learners.settings import Setting

LINES = ("logistic", "ridge", "lasso", "linear", "glm", "lda", "perceptron", "pairwise")


def is_unpenalised(name: str, setting: Setting, classes: int) -> bool:
    """Whether this is a maximum likelihood fit, for which the usual tests hold."""
    if classes:
        return name == "logistic" and setting["C"] is None
    relative = setting.get("relative_alpha")
    alpha = setting.get("alpha", 0) if relative is None else relative
    return name in ("linear", "ridge", "glm") and not alpha
