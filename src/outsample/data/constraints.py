"""Columns whose effect the user fixes: a direction, or an exposure's proportion."""

from dataclasses import replace

from outsample.data.cells import RawTable
from outsample.data.levels import Lookup
from outsample.data.roles import Roles
from outsample.data.table import Column, Kind, Table, refuse_rows
from outsample.data.target import Outcomes, Target
from outsample.data.words import NO, YES
from outsample.errors import InputError

_ORDERED = (Kind.NUMBER, Kind.DATE, Kind.CONSTANT)


def constrained(table: Table, roles: Roles, target: Target, raw: RawTable) -> Table:
    """The feature columns, each marked with what was asked of it."""
    asked = [
        *(("--increasing", name) for name in roles.increasing),
        *(("--decreasing", name) for name in roles.decreasing),
        *([] if roles.exposure is None else [("--exposure", str(roles.exposure))]),
    ]
    if not asked:
        return table
    if len(target.labels) > 2:
        raise InputError(
            f'{asked[0][0]} needs a number or two classes, but "{target.name}" has '
            f"{len(target.labels)} classes.",
            "Leave it out or, if the classes are numbers, use --task regress.",
        )
    options: dict[str, str] = {}
    for option, given in asked:
        name = raw.names[raw.position(given)]
        if options.setdefault(name, option) != option:
            problem = f'"{name}" is named by both {options[name]} and {option}.'
            raise InputError(problem, "Leave out one of them.")
        if name not in table.names:
            problem = f'{option} names "{name}", which is not a feature.'
            raise InputError(problem, "It is the target, is dropped, or has another role.")
    columns = tuple(_marked(column, options.get(column.name), raw) for column in table.columns)
    usable = any(c.is_feature and not c.exposure for c in columns)
    if table.sparse is None and roles.id is None and not usable:
        problem = f"{table.source} has no column left to predict from."
        raise InputError(problem, "It needs one that varies, besides the target and any exposure.")
    return replace(table, columns=columns)


def _marked(column: Column, option: str | None, raw: RawTable) -> Column:
    if option is None:
        return column
    if option == "--exposure":
        return replace(column, kind=Kind.NUMBER, exposure=True)
    ranks = _ranks(column, raw) if column.kind is Kind.CATEGORY else ()
    if column.kind not in _ORDERED and not ranks:
        raise InputError(
            f'{option} needs numbers, dates or yes and no, but "{column.name}" has no known order.',
            f'Write its values as numbers. If they are, add --kind "{column.name}" number.',
        )
    return replace(column, direction=1 if option == "--increasing" else -1, ranks=ranks)


def _ranks(column: Column, raw: RawTable) -> tuple[int, ...]:
    """Each level's place in an ordered category, or else 0 for no and 1 for yes."""
    cells, words = raw.columns[raw.position(column.name)], [*map(str.casefold, column.levels)]
    if cells.is_ordinal:
        ranks = tuple(map(Lookup(cells.order).find, column.levels))
        return ranks if min(ranks) >= 0 else ()
    return tuple(int(word in YES) for word in words) if set(words) <= YES | NO else ()


def check_amounts(outcomes: Outcomes, raw: RawTable) -> None:
    """Only a count or an amount grows with exposure."""
    what = "is negative, which a count or amount over an exposure cannot be,"
    refuse_rows(outcomes.y < 0, what, outcomes.target.name, raw.row_numbers)
