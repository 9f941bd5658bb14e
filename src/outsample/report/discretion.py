"""What a page that is sent on leaves out: cells and folders. The terminal and JSON keep both."""

import re
from collections.abc import Iterable
from dataclasses import replace

from outsample.finding import Finding

# These say what is wrong, and then list the cells.
QUOTING = {
    "absent_pictures",
    "censored_target",
    "digits_and_marks",
    "durations",
    "magnitudes",
    "mixed_currencies",
    "mixed_dates",
    "nested_folders",
    "no_links",
    "numbers_and_words",
    "out_of_range",
    "percent_units",
    "picture_copies",
    "spellings_apart",
    "spellings_joined",
    "split_folders",
    "stray_files",
    "test_pictures",
    "trained_ids",
    "unknown_ids",
    "unreadable_cells",
    "unreadable_pictures",
    "unseen_level",
    "wild_cell",
}
_LIST = re.compile(r'"[^"]*"|(: |,? such as | \()(?=["\d-])')  # passing over a column's name
_AMBIGUOUS = re.compile(r'(?<=", )[^"]+(?= could have )')
_ROOT = r"(?:~?/|[A-Za-z]:[/\\]|\\\\)"
# The folders of a full path, in either kind of quotes or in none.
_FOLDERS = re.compile(
    "|".join(
        rf"(?<={before}){_ROOT}(?:[^{end}]*[/\\])?(?=[^{end}/\\])"
        for before, end in ((r"[ =(]'", "'"), (r'[ =(]"', '"'), ("[ =]", r"\s"))
    )
)


def without_cells(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Each message ends where its list of cells would start.

    >>> [note] = without_cells([Finding("unseen_level", '"a: b" has 1 new cell: "Ann". Check.')])
    >>> note.message
    '"a: b" has 1 new cell. --show-rows adds the details.'
    """
    return tuple(replace(each, message=_message(each)) for each in findings)


def without_folders(command: str) -> str:
    """Full paths, which name people and machines, as their last part.

    >>> without_folders("outsample compare '/home/ann/my data/a.csv' --test /srv/b.csv")
    "outsample compare 'a.csv' --test b.csv"
    """
    return _FOLDERS.sub("", command)


def _message(finding: Finding) -> str:
    if finding.code in ("ambiguous_date", "ambiguous_number"):
        return _AMBIGUOUS.sub("a cell", finding.message, count=1)
    for found in _LIST.finditer(finding.message) if finding.code in QUOTING else ():
        if found[1]:
            return f"{finding.message[: found.start()]}. --show-rows adds the details."
    return finding.message
