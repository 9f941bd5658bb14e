"""What the commands that save a study without a target share."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from outsample.cli import options as shared
from outsample.cli.output import print_json
from outsample.cli.reading import Command, as_keywords, offering, with_reading_options
from outsample.data.options import ReadOptions

if TYPE_CHECKING:
    from outsample.api.saved import Saved


def saving_to(suffix: str, *without: str) -> Callable[[Callable[..., "Saved"]], Command]:
    """Make a command of a function that passes its further keywords to Python's.

    The command gains the options for reading, running and saving, and prints the study.
    """
    folder = Option(metavar="DIR", help=f"The study's folder. [default: TABLE.{suffix}]")

    def decorate(make: Callable[..., "Saved"]) -> Command:
        def run(
            *,
            out: Annotated[Path | None, folder] = None,
            seed: shared.Seed = 0,
            threads: shared.Threads = None,
            no_report: shared.NoReport = False,
            json: shared.Json = False,
            options: ReadOptions,
            **own: Any,
        ) -> None:
            from outsample.report.progress import announce_compiling
            from outsample.storage.destinations import DefaultFolder

            announce_compiling()
            place = out or DefaultFolder(shared.default_folder(own["table"], suffix))
            running = {"out": place, "seed": seed, "threads": threads, "report": not no_report}
            study = make(**own, **running, **as_keywords(options))
            if json:
                return print_json(study.to_json())
            return study._screen(study.result, study.folder).print()

        parameters = [*signature(make).parameters.values(), *signature(run).parameters.values()]
        named = [each for each in parameters if each.kind is not each.VAR_KEYWORD]
        return with_reading_options(*without)(offering(wraps(make)(run), named))

    return decorate
