"""The shapes of the made-up inputs. Nothing heavy is imported here."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    rows: int
    numbers: int
    levels: tuple[int, ...]  # of each category
    classes: int  # 0 for a numeric target
    learner: str  # of the saved model, which the peer has too
    words: int = 0  # in a row's text, on average
    sparse_columns: int = 0


@dataclass(frozen=True)
class Baskets:
    baskets: int
    items: int


@dataclass(frozen=True)
class Documents:
    documents: int
    sentences: int  # in each


@dataclass(frozen=True)
class Partly:
    """A table with few labels."""

    rows: int
    labelled: int


@dataclass(frozen=True)
class Graph:
    rows: int


@dataclass(frozen=True)
class Pictures:
    pictures: int


TABLES = {
    "small": Table(250, 6, (4,), 2, "logistic"),
    "medium": Table(2_500, 12, (2, 5, 9), 0, "forest"),
    "tall": Table(80_000, 9, (3, 11), 2, "boosting"),
    "wide": Table(180, 2_500, (), 2, "logistic"),
    "many-class": Table(1_800, 10, (5,), 30, "knn"),
    "many-category": Table(4_000, 3, (3, 6, 12, 20, 30, 50, 300, 1_000), 0, "ridge"),
    "long-text": Table(400, 1, (), 2, "logistic", words=400),
    "sparse": Table(3_000, 0, (), 2, "logistic", sparse_columns=30_000),
}
RECIPES = TABLES | {
    "small baskets": Baskets(1_500, 80),
    "large baskets": Baskets(120_000, 600),
    "small documents": Documents(200, 6),
    "large documents": Documents(3_000, 15),
    "small unlabelled": Partly(1_200, 120),
    "large unlabelled": Partly(10_000, 600),
    "small graph": Graph(1_000),
    "large graph": Graph(40_000),
    "small pictures": Pictures(20),
    "large pictures": Pictures(60),
    "small messages": Documents(60, 1),
    "large messages": Documents(500, 1),
}
