"""`--help`: the commands by what the user wants, and each one's common options first."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperGroup

COMMANDS_BY_JOB = {
    "Choose a model": {
        "compare": "Tune and compare learners, and save the best.",
        "inspect": "See how a table is read, before you compare.",
        "learners": "List the learners and their settings.",
    },
    "Use a saved model": {
        "predict": "Predict new rows.",
        "export": "Write it as ONNX or SQL, to run elsewhere.",
        "show": "Print its summary again.",
    },
    "Check a model": {
        "test": "Score a saved model on labelled rows that it has not seen.",
        "monitor": "See whether new rows have changed in a way that matters.",
        "score": "Judge anyone's predictions, or compare two studies.",
    },
    "Explore a table with no target": {
        "cluster": "Find clusters of rows.",
        "nearest": "Find the rows most like each row.",
        "baskets": "Find association rules, and recommend items.",
        "topics": "Find what documents are about.",
        "sentences": "Pick each document's key sentences.",
    },
}

# An option that is in no group is a common one. So are those of a group too small for a heading.
OPTION_GROUPS = {
    "The target": "task positive order follow-up horizon exposure query weight",
    "Decisions": "cost threshold recall precision top",
    "Columns": "keep increasing decreasing max-columns embed encoder links id",
    "Models": "learners set choose max-size",
    "Splitting and testing": "group time test seal fold resample folds repeats",
    "Running": "dry-run time-limit seed threads scheduler no-report show-rows trust",
    "Reading the table": (
        "kind missing decimal date-order encoding sheet separator header keep-totals"
    ),
}
FEWEST_IN_A_GROUP = 3
COMMON = "Common options"


class CommandsByJob(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, commands in COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])
        with formatter.section("Options"):
            formatter.write_dl([each.get_help_record(ctx) for each in self.get_params(ctx)])


class GroupedOptions(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_name(each) for each in self.params if _is_argument(each)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        parameters = self.get_params(ctx)
        sizes = Counter(map(_group, parameters))
        sections: dict[str, list[Any]] = {k: [] for k in ("Arguments", COMMON, *OPTION_GROUPS)}
        for each in parameters:
            group = _group(each)
            if _is_argument(each):
                sections["Arguments"].append((_name(each), getattr(each, "help", "")))
            elif record := each.get_help_record(ctx):
                sections[group if sizes[group] >= FEWEST_IN_A_GROUP else COMMON].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _name(argument: Any) -> str:
    return str(argument.metavar or argument.name.upper())


def _group(parameter: Any) -> str:
    name = parameter.opts[0].removeprefix("--")
    return next((title for title, names in OPTION_GROUPS.items() if name in names.split()), COMMON)
