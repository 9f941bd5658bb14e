"""Baskets from a table in any of their usual layouts."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from scipy import sparse

from outsample.arrays import Array, Sparse
from outsample.associations import flags, lines
from outsample.associations.contents import Clicks, Contents, incidence
from outsample.data.cells import Cells, RawTable, counted_from_one, listed, spell
from outsample.data.levels import Levels, read_levels
from outsample.data.memory import IN_MEMORY
from outsample.data.names import match_column
from outsample.data.options import ReadOptions
from outsample.data.reading import Source, read_raw
from outsample.data.roles import read_time
from outsample.data.table import refuse_rows
from outsample.data.words import MISSING_LABELS, counted, quoted
from outsample.errors import InputError, listing
from outsample.finding import Finding
from outsample.storage.values import storable

LAYOUTS = ("pairs", "lines", "table")
_LISTS = (list, tuple, set, frozenset, np.ndarray)
_FEW_LEVELS = 10  # a first column with no more than these is an answer, and names no baskets


@storable("basket_layout")
@dataclass(frozen=True)
class Layout:
    """How a table holds its baskets. A `name` of None is still to be judged."""

    name: str | None = None
    basket: str | None = None
    item: str | None = None
    time: str | None = None
    drop: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()  # of a table, the columns that are an item each
    categories: tuple[str, ...] = ()  # and those that are an item for each level
    separator: str | None = None  # between the items of a line or a cell
    headless: bool = False  # lines had no header, so a later first line is a basket too

    def in_words(self) -> str:
        if self.name == "pairs":
            when = f', in the order of "{self.time}"' if self.time else ""
            return f'one row for each basket ("{self.basket}") and item ("{self.item}"){when}'
        if self.name == "lines":
            return f'one basket to a cell of "{self.item}"' if self.item else "one basket to a line"
        kinds = (self.flags, "flag"), (self.categories, "category column")
        parts = [counted(len(names), kind) for names, kind in kinds if names]
        return f"one basket to a row, with {' and '.join(parts)}"

    def category_columns(self, items: Sequence[str] | Array) -> Sparse:
        """Items × the category columns that they are levels of."""
        starts = [f"{column}=" for column in self.categories]
        levels = [
            (item, column)
            for item, name in enumerate(items)
            for column, start in enumerate(starts)
            if name.startswith(start) and name not in self.flags
        ]
        rows, columns = np.array(levels, np.int64).reshape(-1, 2).T
        return incidence(rows, columns, (len(items), len(starts)))


def read_baskets(source: Source, asked: Layout, options: ReadOptions) -> tuple[Contents, Layout]:
    """The baskets, and the layout that later ones will be read by."""
    asked = _checked(asked)
    if asked.item is None and asked.basket is None and not asked.drop:
        source, found = _as_lines(source, asked, options)
        if found is not None:
            return found
    raw = read_raw(source, options)
    layout = _judged(raw, asked)
    if asked.name is None and _has_lists(raw, layout):
        layout = replace(layout, name="lines")
    contents, layout = _from_table(raw, layout, options)
    if asked.name is None and layout.name != "pairs":
        _refuse_lone_items(contents, layout, raw)
    return contents, layout


def _from_table(raw: RawTable, layout: Layout, options: ReadOptions) -> tuple[Contents, Layout]:
    if layout.name == "pairs":
        return _from_pairs(raw, layout, options), layout
    if layout.name == "lines":
        return _from_cells(raw, layout, options)
    skipped = {raw.position(name) for name in (*layout.drop, *filter(None, [layout.basket]))}
    if not layout.flags and not layout.categories:
        flagged, categories, notes = flags.usable_columns(raw, skipped, options)
        layout, raw = replace(layout, flags=flagged, categories=categories), raw.noting(*notes)
    matrix, items = flags.items_of(raw, layout.flags, layout.categories, options)
    return Contents(raw.source, matrix, items, _names(raw, layout), findings=raw.findings), layout


def read_later(source: Source, layout: Layout, options: ReadOptions) -> Contents:
    """New baskets. Lists of items will do for any layout."""
    if (lists := _lists_in(source, layout.name != "pairs")) is not None:
        return _from_lists(lists, IN_MEMORY, options)
    if isinstance(source, list | tuple) and all(isinstance(each, str) for each in source):
        problem = "each basket must be a list of items." if source else "there are no baskets."
        raise InputError(problem, 'For one basket, give such as [["bread", "milk"]].')
    return read_baskets(source, replace(layout, drop=()), options)[0]


def _checked(asked: Layout) -> Layout:
    if asked.name not in (None, *LAYOUTS):
        raise InputError(f'"{asked.name}" is not a layout.', f"Choose from {quoted(LAYOUTS)}.")
    if asked.time and (asked.name not in (None, "pairs") or not (asked.basket and asked.item)):
        problem = "--time needs one row for each basket and item."
        raise InputError(problem, "Name their columns with --basket and --item.")
    if asked.name == "table" and asked.item:
        raise InputError("--layout table has a column for each item.", "Leave out --item.")
    if asked.name == "pairs" and bool(asked.basket) != bool(asked.item):
        raise InputError("--layout pairs has two columns.", "Give both --basket and --item.")
    named = [name for name in (asked.basket, asked.item, asked.time) if name]
    if len(set(named)) < len(named):
        raise InputError("--basket, --item and --time name the same column.", "Give each its own.")
    return asked


def _as_lines(
    source: Source, asked: Layout, options: ReadOptions
) -> tuple[Source, tuple[Contents, Layout] | None]:
    """The baskets if they are lines. Otherwise a source, since a pipe cannot be read again."""
    if asked.name not in (None, "lines"):
        return source, None
    if (lists := _lists_in(source, asked.name == "lines")) is not None:
        return source, (_from_lists(lists, IN_MEMORY, options), Layout("lines", headless=True))
    if not isinstance(source, str | os.PathLike):
        return source, None
    from outsample.data import files

    content, name = files.content_of(os.fspath(source)), files.name_of(os.fspath(source))
    if (text := files.delimited_text(content, name, options)) is not None:
        text = text.rstrip()  # blank lines at the end are no baskets
        head = text[:1_000_000].splitlines()[: lines.HEAD_LINES]
        marked = asked.separator if any((asked.separator or "") in line for line in head) else None
        separator = options.separator or marked or lines.separator_of(head)
        rows = lines.split_lines(text, separator, name)
        first = list(islice(rows, lines.HEAD_LINES))
        if asked.name or lines.are_baskets(first):
            guessed = not asked.headless and lines.has_header(first)
            above = guessed if options.header is None else options.header
            contents = _from_lists(islice(chain(first, rows), int(above), None), name, options)
            return source, (contents, Layout("lines", separator=separator, headless=not above))
    return files.table_in(content, name, options), None


def _lists_in(source: Source, even_pairs: bool) -> Sequence[Iterable[object]] | None:
    """Lists of items. Tuples of two are a table, as are rows of flags, which repeat a value."""
    if len(getattr(source, "shape", ())) == 1 and not sparse.issparse(source):  # a column of lists
        source = listed(source)
    if not isinstance(source, list | tuple) or not source:
        return None
    if not all(row is None or isinstance(row, _LISTS) for row in source):
        return None
    source = [() if row is None else row for row in source]
    head = source[: lines.HEAD_LINES]
    if not even_pairs and all(isinstance(row, tuple) and len(row) == 2 for row in head):
        return None
    repeating = sum(len(set(map(str, row))) < len(row) for row in head)
    return source if len(set(map(len, head))) > 1 or repeating <= len(head) / 2 else None


def _judged(raw: RawTable, asked: Layout) -> Layout:
    if asked.name in ("lines", "table") or (asked.basket and asked.item):
        return replace(asked, name=asked.name or "pairs")
    if asked.basket or asked.item:
        if asked.basket and len(raw.columns) == 2 and _repeats(raw, asked.basket):
            return replace(asked, name="pairs", item=raw.names[1 - raw.position(asked.basket)])
        return replace(asked, name="lines" if asked.item else "table")
    if all(match_column(name, raw.names) is not None for name in ("basket", "item")):
        return replace(asked, name="pairs", basket="basket", item="item")
    dropped = set(map(raw.position, asked.drop))
    names = [name for place, name in enumerate(raw.names) if place not in dropped]
    if len(names) == 2 and (
        asked.name or len(raw.columns[raw.position(names[0])].spellings()[0]) > _FEW_LEVELS
    ):
        return replace(asked, name="pairs", basket=names[0], item=names[1])
    if asked.name:
        problem = f"{raw.source} has {counted(len(names), 'column')}, so the pairs are unclear."
        raise InputError(problem, "Name them with --basket and --item.")
    if len(names) == 1:
        return replace(asked, name="lines", item=names[0])
    head = raw.take(np.arange(min(len(raw), lines.HEAD_LINES)))
    texts = raw.sparse is None and all(cells.is_text for cells in raw.columns)
    return replace(asked, name="lines" if texts and lines.are_baskets(_rows(head)) else "table")


def _has_lists(raw: RawTable, layout: Layout) -> bool:
    """Whether what looked like pairs has one row for each basket, with its items in one cell."""
    if layout.name != "pairs" or layout.time or _repeats(raw, str(layout.basket)):
        return False
    cells = raw.columns[raw.position(str(layout.item))].spellings()[0][: lines.HEAD_LINES]
    mark = lines.separator_of(cells)
    return any(mark in cell.strip() for cell in cells)


def _refuse_lone_items(contents: Contents, layout: Layout, raw: RawTable) -> None:
    """Rows of one item each, beside other columns, are pairs whose basket was not named."""
    unused = len(raw.columns) - len(layout.drop) > len(layout.flags) + len(layout.categories)
    lone = np.diff(contents.matrix.indptr).max() == 1
    if lone and unused and len(raw.columns) > 1 and layout.basket is None:
        raise InputError(
            f"no basket of {raw.source} has two items, read as {layout.in_words()}.",
            "If it has a row for each basket and item, name them with --basket and --item. "
            f"Its columns are: {listing(raw.names)}",
        )


def _repeats(raw: RawTable, name: str) -> bool:
    return len(raw.columns[raw.position(name)].spellings()[0]) < len(raw)


def _from_pairs(raw: RawTable, layout: Layout, options: ReadOptions) -> Contents:
    """A row with no item still makes its basket, which may then be empty."""
    assert layout.basket is not None
    assert layout.item is not None
    cells = raw.columns[raw.position(layout.basket)]
    names, baskets = cells.spellings()
    items = _items(raw.columns[raw.position(layout.item)], options)
    refuse_rows(baskets < 0, "names no basket", cells.name, raw.row_numbers)
    # In order of appearance, which is the same whether a file holds them as numbers or as text.
    tidied: dict[str, int] = {}
    firsts = np.full(len(names), len(raw))
    np.minimum.at(firsts, baskets, np.arange(len(raw)))
    order, numbers = np.argsort(firsts), np.empty(len(names), np.int64)
    numbers[order] = [tidied.setdefault(names[at].strip(), len(tidied)) for at in order.tolist()]
    filled, shape = items.codes >= 0, (len(tidied), len(items.levels))
    baskets, codes = numbers[baskets[filled]], items.codes[filled]
    contents = Contents(
        raw.source, incidence(baskets, codes, shape), items.levels, np.array([*tidied], object),
        findings=raw.findings + items.findings,
    )  # fmt: skip
    if layout.time is None:
        return contents
    times = read_time(raw.columns[raw.position(layout.time)], raw, options)
    clicks = Clicks.of(baskets, codes, times.values[filled])
    findings = contents.findings + times.findings
    return replace(contents, clicks=clicks, latest=clicks.latest(shape), findings=findings)


def _from_cells(raw: RawTable, layout: Layout, options: ReadOptions) -> tuple[Contents, Layout]:
    """A column of lists such as "bread, milk", or else a basket's items side by side."""
    if layout.item is None:
        skipped = {raw.position(name) for name in (*layout.drop, *filter(None, [layout.basket]))}
        rows = _rows(raw.select([at for at in range(len(raw.columns)) if at not in skipped]))
    else:
        [texts] = zip(*_rows(raw.select([raw.position(layout.item)])), strict=True)
        mark = layout.separator or lines.separator_of(texts[: lines.HEAD_LINES])
        layout = replace(layout, separator=mark)
        rows = [[cell.strip("[]{}'\" ") for cell in text.split(mark)] for text in texts]
    contents = _from_lists(rows, raw.source, options)
    return replace(contents, names=_names(raw, layout)), layout


def _from_lists(rows: Iterable[Iterable[object]], source: str, options: ReadOptions) -> Contents:
    known: dict[object, int] = {}
    codes: list[int] = []
    ends = [0]
    for row in rows:
        codes += [known.setdefault(cell, len(known)) for cell in row]
        ends.append(len(codes))
    spellings = np.array([None if cell is None else spell(cell) for cell in known], object)
    items = _items(Cells("item", spellings[codes]), options)
    baskets, filled = np.repeat(np.arange(len(ends) - 1), np.diff(ends)), items.codes >= 0
    if len(ends) == 1:
        raise InputError(f"{source} has no baskets.", "Is it the right table?")
    matrix = incidence(baskets[filled], items.codes[filled], (len(ends) - 1, len(items.levels)))
    names = counted_from_one(len(ends) - 1)
    return Contents(source, matrix, items.levels, names, findings=items.findings)


def _items(cells: Cells, options: ReadOptions) -> Levels:
    found = read_levels(cells, options)
    if gaps := sorted(MISSING_LABELS.intersection(found.levels)):
        message = f"Taken as missing, and not as items: {quoted(gaps)}."
        found = replace(found, findings=(*found.findings, Finding("missing_items", message)))
    return found.keeping(sorted(set(found.levels) - MISSING_LABELS))


def _rows(raw: RawTable) -> list[Sequence[str]]:
    columns = (cells.spellings() for cells in raw.columns)
    return list(zip(*(np.array([*cells, ""], object)[at] for cells, at in columns), strict=True))


def _names(raw: RawTable, layout: Layout) -> Array:
    """Of baskets that have a row each."""
    if layout.basket is None:
        return raw.row_numbers
    if _repeats(raw, layout.basket):
        raise InputError(
            f'"{layout.basket}" does not name each row of {raw.source} once.',
            "If a basket has a row for each item, name their column with --item.",
        )
    return np.array([name for (name,) in _rows(raw.select([raw.position(layout.basket)]))], object)
