"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from outsample.errors import InputError

TableArgument = Annotated[
    str, Argument(metavar="TABLE", help="A file, a folder of pictures, or - for standard input.")
]
StudyArgument = Annotated[Path, Argument(metavar="STUDY", help="A study's folder.")]

Json = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The study's folder. [default: TABLE.study]")
]
NoReport = Annotated[bool, Option("--no-report", help="Do not write the HTML page.")]
ShowRows = Annotated[
    bool, Option("--show-rows", help="Let the page show single rows, which may be private.")
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
Threads = Annotated[int | None, Option(metavar="N", help="Cores to use. [default: all allowed]")]
Trust = Annotated[
    bool, Option("--trust", help="Load another library's pickled model, which can run any code.")
]

Task = Annotated[
    str | None, Option("--task", metavar="TASK", help="classify, ordinal, regress or rank.")
]
Order = Annotated[
    str | None, Option(metavar="LABELS", help="Ordered classes, such as low,mid,high.")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The class to detect.")]
Threshold = Annotated[
    float | None, Option(metavar="P", help="Predict the positive class above this probability.")
]
Weight = Annotated[str | None, Option(metavar="COL", help="A weight for each row.")]
Group = Annotated[
    str | None, Option(metavar="COL", help="Rows that belong together, such as one patient's.")
]
Query = Annotated[str | None, Option(metavar="COL", help="For ranking: rows ranked together.")]
By = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Report within its levels, and the gaps between them."),
]
NewLinks = Annotated[
    str | None, Option("--links", metavar="TABLE", help="Links that join new rows to the graph.")
]
FollowUp = Annotated[
    str | None, Option(metavar="COL", help="The time of the event, or of the last sight of a row.")
]
Horizon = Annotated[
    float | None, Option(metavar="T", help="With --follow-up: the risk is of the event by T.")
]
K = Annotated[str | None, Option("--k", metavar="N", help="Fix the number, or give a range: 2-20.")]
Text = Annotated[str | None, Option("--text", metavar="COL", help="The column of documents.")]
KnownLabels = Annotated[
    str | None, Option(metavar="COL", help="Known labels, only to compare with the answer.")
]
Embed = Annotated[
    list[str] | None, Option(metavar="COL", help="Pass this text through a pretrained model too.")
]
Encoder = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The model for pictures, or for --embed: a hub name or a folder."),
]
MovedEncoder = Annotated[
    list[str] | None, Option(metavar="DIR", help="Where the study's encoder is, if it has moved.")
]
Drop = Annotated[list[str] | None, Option(metavar="COL", help="Leave this column out. Repeatable.")]
Keep = Annotated[
    list[str] | None, Option(metavar="COL", help="Use this column, whatever the findings say.")
]
Costs = Annotated[
    list[tuple[str, str, float]] | None,
    Option("--cost", metavar="TRUE PREDICTED AMOUNT", help="A mistake's cost. Others cost 1."),
]


def numbers_in(k: str | None) -> int | range | None:
    """What `--k` asks for."""
    if k is None:
        return None
    given = re.fullmatch(r"\s*(\d{1,9})(?:\s*(?:-|:|\.\.)\s*(\d{1,9}))?\s*", k)
    if not given or int(given[2] or given[1]) < int(given[1]):
        raise InputError(f'--k cannot be "{k}".', "Give a number such as 3, or a range: 2-20.")
    return range(int(given[1]), int(given[2]) + 1) if given[2] else int(given[1])


def default_folder(table: str, suffix: str = "study") -> Path:
    """`loans.study` in the current folder, for `data/loans.csv.gz`."""
    name = Path(table).name or Path(table).resolve().name  # "." may be a folder of pictures
    stem = Path(name.removesuffix(".gz")).stem if table != "-" else "input"
    return Path(f"{stem}.{suffix}")


def check_page_wanted(out: Path | None, no_report: bool) -> None:
    """For a command whose --out names only a page."""
    if no_report and out is not None:
        raise InputError("--out names a page, but --no-report asks for none.", "Leave one out.")


def page_for(
    command: str, table: str, out: Path | None, no_report: bool, json: bool
) -> Path | None:
    """A script that asks for JSON gets a page only if it names a place for one."""
    check_page_wanted(out, no_report)
    if out is None:
        return None if json or no_report else default_folder(table, f"{command}.html")
    if out.suffix.lower() in (".html", ".htm"):
        return out
    if out.is_file() or out.suffix.lower() in (".csv", ".tsv", ".json", ".xlsx", ".pdf"):
        hint = "Give a name that ends in .html, or a folder. --json prints the figures."
        raise InputError(f"a page cannot be written as {out}.", hint)
    return out / f"{command}.html"
