"""`outsample compare`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import STARTED, print_json
from outsample.cli.reading import as_keywords, with_reading_options
from outsample.data.options import ReadOptions
from outsample.errors import InputError

if TYPE_CHECKING:
    from outsample.study.options import Options


def _text(metavar: str, meaning: str) -> Any:
    return Option(metavar=metavar, help=meaning, show_default=False)


@with_reading_options()
def compare(
    table: shared.TableArgument,
    target: Annotated[str, _text("COL", "The column to predict.")],
    out: shared.Out = None,
    task: shared.Task = None,
    positive: shared.Positive = None,
    order: shared.Order = None,
    measure: Annotated[
        str | None, _text("NAME", "Choose on this. [default: log_loss or mse]")
    ] = None,
    cost: shared.Costs = None,
    threshold: shared.Threshold = None,
    recall: Annotated[
        float | None, _text("P", "Set the threshold to find this share of the positives.")
    ] = None,
    precision: Annotated[
        float | None, _text("P", "Set it so that this share of flags are right.")
    ] = None,
    top: Annotated[float | None, _text("SHARE", "Set it to flag this share of the rows.")] = None,
    choose: Annotated[
        str | None, _text("NAME", 'A learner to save, or "simplest", "readable" or "sql".')
    ] = None,
    max_size: Annotated[
        int | None, _text("N", "The most terms or splits in a readable model. [default: 25]")
    ] = None,
    max_columns: Annotated[int | None, _text("K", "Use at most this many columns.")] = None,
    group: shared.Group = None,
    time: Annotated[str | None, _text("COL", "A date or time: train only on the past.")] = None,
    weight: shared.Weight = None,
    query: shared.Query = None,
    fold: Annotated[str | None, _text("COL", "A column that holds your own folds.")] = None,
    follow_up: shared.FollowUp = None,
    horizon: shared.Horizon = None,
    exposure: Annotated[
        str | None, _text("COL", "The time or volume that the target is counted over.")
    ] = None,
    links: Annotated[
        str | None, _text("TABLE", "Who is linked to whom: two ids, and perhaps a weight.")
    ] = None,
    id: Annotated[str | None, _text("COL", "With --links: the column that names each row.")] = None,
    increasing: Annotated[
        list[str] | None, _text("COL", "The prediction never falls as it grows.")
    ] = None,
    decreasing: Annotated[
        list[str] | None, _text("COL", "The prediction never rises as it grows.")
    ] = None,
    drop: shared.Drop = None,
    keep: shared.Keep = None,
    by: shared.By = None,
    embed: shared.Embed = None,
    encoder: shared.Encoder = None,
    learners: Annotated[
        list[str] | None, _text("NAMES", "Try only these, such as knn,forest.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="GRID", help="Settings to try, such as knn.n_neighbors=1,3,5."),
    ] = None,
    effort: Annotated[
        str, _text("LEVEL", "quick, standard (the default) or thorough.")
    ] = "standard",
    time_limit: Annotated[
        float | None, _text("SECONDS", "The most that the whole command may take.")
    ] = None,
    resample: Annotated[
        str, _text("PLAN", "auto (the default), nested, holdout or bootstrap.")
    ] = "auto",
    folds: Annotated[int | None, _text("K", "Of cross-validation. [default: 5]")] = None,
    repeats: Annotated[int | None, _text("R", "Repeats, or bootstrap samples.")] = None,
    test: Annotated[str | None, _text("TABLE", "A test table, scored at the end.")] = None,
    seal: Annotated[
        float | None, _text("FRACTION", "Set rows aside until `outsample test`.")
    ] = None,
    seed: shared.Seed = 0,
    threads: shared.Threads = None,
    scheduler: Annotated[str | None, _text("ADDRESS", "Run on this Dask cluster.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the plan and stop.")] = False,
    no_report: shared.NoReport = False,
    show_rows: shared.ShowRows = False,
    json: shared.Json = False,
    *,
    options: ReadOptions,
) -> None:
    """Tune and compare learners, save the best, and estimate how it will do.

    Such as: outsample compare loans.csv --target status
    """
    given = {name: value for name, value in locals().items() if value is not None}
    from outsample.api.compare import conduct
    from outsample.report.progress import TerminalProgress
    from outsample.report.terminal.study import study_screen
    from outsample.report.text import command
    from outsample.storage.destinations import DefaultFolder
    from outsample.study.options import Options

    for name in ("cost", "order", "settings", "options", "out", "dry_run", "no_report", "json"):
        given.pop(name, None)
    asked = Options(
        **given,
        **as_keywords(replace(options, order=order)),
        costs={(true, predicted): amount for true, predicted, amount in cost or ()},
        set=_grids(settings or []),
        out=out or DefaultFolder(shared.default_folder(table)),
        report=not no_report,
        progress=TerminalProgress(summary_follows=not json),
    )
    if dry_run:
        return _print_plan(asked, json)
    study = conduct(asked, STARTED, command(*sys.argv[1:]))
    return print_json(study.to_json()) if json else study_screen(study.result, study.folder).print()


def _print_plan(options: "Options", json: bool) -> None:
    from outsample.report.terminal.plan import print_plan
    from outsample.study.document import plan_json
    from outsample.study.planning.plan import make_plan

    planned = make_plan(options)
    return print_json(plan_json(planned)) if json else print_plan(planned)


def _grids(settings: list[str]) -> dict[str, list[Any]]:
    grids: dict[str, list[Any]] = {}
    for setting in settings:
        name, equals, values = setting.partition("=")
        if not equals or "." not in name:
            raise InputError(
                f'--set cannot be "{setting}".', "Write it like knn.n_neighbors=1,3,5."
            )
        grids.setdefault(name.strip(), []).extend(
            _value(v.strip()) for v in values.split(",") if v.strip()
        )
    return grids


def _value(text: str) -> int | float | str:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text
