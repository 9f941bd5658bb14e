"""A reader who has only the text of `model.rules()`, and works out a row's prediction from it."""

import math
import re

import numpy as np
import pandas as pd

NUMBER = r"-?(?:inf|[\d.]+(?:e[-+]?\d+)?)"


def tamed(text, row):
    """The row with its wild cells replaced."""
    row = dict(row)
    wild = (
        r"Outliers in (.+): below (N) counts as (N), above (N) as (N), "
        r"and outside (N) to (N) as the median, (N)\."
    )
    for name, *figures in re.findall(wild.replace("N", NUMBER), text):
        low, first, high, last, least, most, median = map(float, figures)
        cell = row[name]
        if not pd.isna(cell) and not low <= cell <= high:
            row[name] = (first if cell < low else last) if least <= cell <= most else median
    return row


def outputs(text, sums):
    """From each titled sum: the number, or the probability of each class that is named."""
    title, total = next(iter(sums.items()))
    if title.startswith("log odds"):
        return {title.split('"')[1]: 1 / (1 + math.exp(-total))}
    if title.startswith("score of"):
        odds = np.exp(np.array([*sums.values()]) - max(sums.values()))
        return dict(zip((title.split('"')[1] for title in sums), odds / odds.sum(), strict=True))
    total = math.exp(total) if title.startswith("log of") else total
    kept = re.search(
        rf"Predictions are clipped to the range ({NUMBER}) to ({NUMBER})\.$", text, re.M
    )
    return float(np.clip(total, *map(float, kept.groups()))) if kept else total


def decided(text, probabilities):
    if rule := re.search(rf'Predict "(.+)" if P\(.+\) > ({NUMBER}), and otherwise "(.+)"', text):
        return rule[1] if probabilities[rule[1]] > float(rule[2]) else rule[3]
    costs = {
        label: sum(float(c) * probabilities[k] for c, k in re.findall(r"(\S+) × P\((.+?)\)", terms))
        for label, terms in re.findall(r'^cost of "(.+)" = (.*)', text, re.M)
    }
    return min(costs, key=costs.get) if costs else max(probabilities, key=probabilities.get)


def by_equation(text, row):
    row, sums = tamed(text, row), {}
    filled = dict(re.findall(rf"A missing \[(.+)\] counts as ({NUMBER})\.$", text, re.M))

    def value(term):
        if term in row:
            return float(filled[term]) if pd.isna(row[term]) else row[term]
        if term.endswith(" is missing"):
            return pd.isna(row[term.removesuffix(" is missing")])
        name, level = term.split(" = ")
        return row[name] == level

    for line in text.split("\n\n")[0].splitlines():
        if term := re.fullmatch(r"  ([-+]) (\S+) × \[(.+)\]", line):
            sums[next(reversed(sums))] += float(term[1] + term[2]) * value(term[3])
        else:
            title, constant = line.rsplit(" = ", 1)
            sums[title] = float(constant)
    return outputs(text, sums)


def holds(condition, row):
    """A condition in the words of trees and curves."""
    parts = re.fullmatch(r"(.+?) (<=|>|=|in|is) (.+?)( or missing)?", condition)
    name, test, value, or_missing = parts.groups()
    if pd.isna(cell := row[name]):
        return bool(or_missing) or (test, value) == ("is", "missing")
    if test in ("<=", ">"):
        return (cell <= float(value)) == (test == "<=")
    return value == "known" if test == "is" else cell in value.strip("{}").split(", ")


def by_tree(text, row):
    """The words at the row's leaf."""
    row, depth = tamed(text, row), 0
    for line in text.split("\n\n")[0].splitlines():
        condition, _, answer = line.replace("|   ", "").partition(": ")
        if line.count("|   ") == depth and holds(condition, row):
            if answer:
                return answer
            depth += 1
    raise AssertionError(f"no rule covers {row}")


def by_curves(text, row):
    row, sums, tables = tamed(text, row), {}, {}
    for line in text.split("\n\n")[0].splitlines():
        cells = [cell.strip() for cell in line.split(" | ")]
        if start := re.fullmatch(r"(.+) = (\S+) \+ a value from each table", line):
            sums[start[1]] = float(start[2])
        elif not line.startswith(" "):
            heads, body = tables.setdefault(cells[0], ([], {}))
            heads += cells[1:]
        else:
            body.setdefault(cells[0], []).extend(map(float, cells[1:]))
    for corner, (heads, body) in tables.items():
        columns, _, title = corner.partition(", for the ")
        first, *second = columns.split(" by ")
        down, values = [*body], np.array([*body.values()])
        if down[-1] not in ("other", "missing"):  # it runs across
            down, values = heads, values.T
        values = _shares(down, row[first]) @ values
        if second:
            sums[title or next(iter(sums))] += _shares(heads, row[second[0]]) @ values
        else:
            sums = dict(zip(sums, np.array([*sums.values()]) + values, strict=True))
    return outputs(text, sums)


def _shares(headings, cell):
    """How much of each of a table's rows or columns this cell reads."""
    each = np.eye(len(headings))
    if headings[-1] == "other":
        return each[headings.index(f'"{cell}"') if f'"{cell}"' in headings else -1]
    knots = [*map(float, headings[:-1])]
    return each[-1] if pd.isna(cell) else np.array([np.interp(cell, knots, e[:-1]) for e in each])
