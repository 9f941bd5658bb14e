"""Findings in a few words each, for the first screen. Their whole messages stand below it."""

from collections.abc import Iterator, Sequence

from outsample.finding import Finding
from outsample.report.text import named

# By code, to follow "Watch for". Every serious finding needs one. A note that has one is shown too.
GISTS = {
    "absent_pictures": "pictures that were not found",
    "ambiguous_date": "dates that read two ways",
    "ambiguous_number": "numbers that read two ways",
    "biased_predictions": "predictions that run high or low",
    "blank_column": "an emptied column",
    "censored_target": "censored values in the target",
    "column_shift": "a shifted column",
    "copies": "rows that are copies",
    "dependent_censoring": "informative censoring",
    "different_splits": "studies that were split differently",
    "drift": "drift over time",
    "durations": "durations in doubtful units",
    "flags_every_row": "a threshold that flags every row",
    "follow_up": "a follow-up time used as a feature",
    "goal_not_met": "a goal that was not met",
    "harmful_links": "links that make the model worse",
    "mixed_dates": "mixed date formats",
    "new_gaps": "new missing values",
    "new_levels": "unseen categories",
    "no_better_than_guessing": "a score no better than guessing",
    "ordered_rows": "rows that depend on their neighbours",
    "outside_range": "values outside the training range",
    "oversampled": "a class that seems oversampled",
    "percent_units": "percentages that may be fractions",
    "percent_unsigned": "percentages without their sign",
    "picture_copies": "pictures that are copies",
    "possible_group": "rows that may belong together",
    "prediction_shift": "a shift in the predictions",
    "repeated_look": "test rows that were used before",
    "reversed_score": "a score that may be reversed",
    "score_fell": "a fall in the real score",
    "sentinel": "a code that may mean missing",
    "stuck_column": "a column stuck at one value",
    "swapped_columns": "swapped columns",
    "target_copy": "a copy of the target, left out",
    "test_overlap": "training rows among the test rows",
    "test_pictures": "training pictures among the test rows",
    "test_shift": "test rows unlike the training rows",
    "too_few_to_tell": "too few rows to tell it from guessing",
    "too_good": "a possible leak",
    "undated_links": "links from after each period",
    "unit_change": "a change of units",
    "unknown_ids": "links to unknown ids",
    "unlabelled_shift": "unlabelled rows unlike the others",
    "unreadable_pictures": "files that cannot be read",
    "wild_cell": "extreme outliers",
}


def gists(findings: Sequence[Finding]) -> Iterator[str]:
    """Ever shorter ways to name them all: with their columns, without, and by code alone."""
    columns: dict[str, dict[str, None]] = {}
    for each in findings:
        columns.setdefault(each.code, {}).update(dict.fromkeys(each.columns))
    phrases = {code: GISTS.get(code, code.replace("_", " ")) for code in columns}
    yield "; ".join(phrases[code] + _where([*names]) for code, names in columns.items())
    yield "; ".join(phrases.values())
    yield f"findings {', '.join(columns)}"


def _where(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - 1:,} more" * (len(columns) > 1)
    return f" ({named(columns[0])}{more})" if columns else ""
