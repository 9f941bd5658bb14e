"""Laying expressions out as one SELECT: a chain of steps, each naming what later ones share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from outsample.data.words import quoted
from outsample.errors import InputError
from outsample.exporting.graph import Forest, Graph, Lookup, Product, Value, inputs_first
from outsample.exporting.sql.cells import SOURCE, Cells
from outsample.exporting.sql.dialects import Dialect
from outsample.exporting.sql.terms import CONDITION, Cell, Term, Terms

MOST_COLUMNS = 1_600  # in a step, which is PostgreSQL's limit
MOST_TERMS = 1_000_000  # leaves and coefficients, past which no database plans a query in time
DEEPEST = 11  # brackets and CASEs within each other
# The repeated text that a name must save. Where too many are named, fewer are.
SAVINGS = (60, 600, 6_000, 60_000)
SMALLER = "Use --to onnx, or run the study again with a smaller model, such as --choose lasso."


def output_names(model: Graph) -> list[str]:
    return ["predicted", *(f"probability_{label}" for label in model.labels)]


def written(model: Graph, dialect: Dialect, table: str, ids: Sequence[str], about: str) -> str:
    """The columns `ids` of the table are passed through, before the predictions."""
    _check(model, ids)
    terms = Terms(dialect)
    cells = Cells(model, terms)
    outputs = [_double(cell, terms) for cell in cells.of[model.outputs]]
    if model.decided is not None:
        whens = (f" WHEN {at} THEN {dialect.text(label)}" for at, label in enumerate(model.labels))
        place = terms.part(cells.of[model.decided][0])
        outputs.insert(0, Term(["CASE ", *place, "".join(whens), " END"]))
    names = map(dialect.identifier, (*ids, *output_names(model)))
    results = dict(zip(names, [*map(cells.read, ids), *outputs], strict=True))
    for saving in SAVINGS:
        steps = _steps(results, saving)
        if max(map(len, steps)) <= MOST_COLUMNS:
            comments = [f"-- {line}\n" for line in (about, dialect.advice) if line]
            return "".join([*comments, *_chained(steps, dialect, table)])
    raise InputError(f"the query would need over {MOST_COLUMNS:,} columns at once.", SMALLER)


def _check(model: Graph, ids: Sequence[str]) -> None:
    if (count := sum(map(_terms_in, model.values()))) > MOST_TERMS:
        problem = f"the model has {count:,} leaves and terms, and SQL takes at most {MOST_TERMS:,}."
        raise InputError(problem, SMALLER)
    inputs = [each.column.name for each in model.inputs]
    counts = Counter(name.lower() for name in inputs)
    if alike := [name for name in inputs if counts[name.lower()] > 1]:
        problem = f"SQL cannot always tell these columns apart: {quoted(alike)}."
        raise InputError(problem, "Rename one, and run the study again.")
    names = [*ids, *output_names(model)]
    if clashing := [name for name in ids if not name or names.count(name) > 1]:
        problem = f"the query cannot give a column {quoted(clashing[:1])}: it is empty or taken."
        raise InputError(problem, "Give another --id.")


def _terms_in(value: Value) -> int:
    if isinstance(value, Forest):
        return int(np.count_nonzero(value.answers, axis=1)[value.leaves[value.children == 0]].sum())
    if isinstance(value, Product):
        return int(np.count_nonzero(value.matrix))
    return value.tables.size if isinstance(value, Lookup) else 0


def _double(cell: Cell, terms: Terms) -> Term:
    return Term(["CAST(", *terms.part(cell), " AS DOUBLE PRECISION)"])


@dataclass(slots=True)
class _Text:
    """A term as it stands in the terms that use it."""

    text: str
    nesting: int
    columns: frozenset[str]  # of earlier steps, which it reads


def _steps(results: Mapping[str, Term], saving: int) -> list[list[str]]:
    """What each step selects. A column is made as soon as it can be, and kept while it is read."""
    ordered = inputs_first(results.values(), Term.inputs)
    uses = Counter(each for term in ordered for each in term.inputs())
    texts: dict[Term, _Text] = {}
    made: dict[str, tuple[int, _Text]] = {}  # each column's step and expression

    def name(term: Term) -> None:
        step = 1 + max((made[column][0] for column in texts[term].columns), default=-1)
        made[column := f"v{len(made) + 1}"] = step, texts[term]
        texts[term] = _Text(column, 0, frozenset([column]))

    for term in ordered:
        inputs = dict.fromkeys(term.inputs())
        for each in inputs:
            if texts[each].nesting and texts[each].nesting + term.nesting > DEEPEST:
                name(each)
        texts[term] = text = _Text(
            "".join(part if isinstance(part, str) else texts[part].text for part in term.parts),
            term.nesting + max((texts[each].nesting for each in inputs), default=0),
            frozenset().union(*(texts[each].columns for each in inputs)),
        )
        shared = term.binding != CONDITION and len(text.text) * (uses[term] - 1) > saving
        if term.named or shared:
            name(term)
    return _carried(made, {name: texts[term] for name, term in results.items()})


def _carried(
    made: Mapping[str, tuple[int, _Text]], results: Mapping[str, _Text]
) -> list[list[str]]:
    last = 1 + max((step for step, _ in made.values()), default=-1)
    columns = [*made.items(), *((name, (last, text)) for name, text in results.items())]
    needed = dict.fromkeys(made, 0)
    for _, (step, text) in columns:
        needed.update({column: max(needed[column], step) for column in text.columns})
    steps: list[list[str]] = [[] for _ in range(last + 1)]
    for name, (step, text) in columns:
        steps[step].append(f"\n    {text.text} AS {name}")
        for later in range(step + 1, needed.get(name, 0)):
            steps[later].append(f" {name}")
    return steps


def _chained(steps: Sequence[Sequence[str]], dialect: Dialect, table: str) -> Iterator[str]:
    source = f"{dialect.table(table)} AS {SOURCE}"
    for number, columns in enumerate(steps[:-1], 1):
        yield f"{',' if number > 1 else 'WITH'} outsample_{number} AS (\n"
        yield f"  SELECT{','.join(columns)}\n  FROM {source} {dialect.barrier}".rstrip() + "\n)"
        source = f"outsample_{number}"
    yield f"\nSELECT{','.join(steps[-1])}\nFROM {source}\n"
