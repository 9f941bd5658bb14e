"""`outsample learners`."""

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from outsample.cli.options import Json
from outsample.cli.output import print_json

if TYPE_CHECKING:
    from outsample.learners.settings import Parameter

BLEND = "a weighted average of the others, when that is really better"


def learners(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Show these in full.")
    ] = None,
    json: Json = False,
) -> None:
    """List the learners and their settings."""
    from outsample.learners.base import STEPS
    from outsample.learners.catalogue import CATALOGUE

    listed = [_learner(name) for name in names or [*CATALOGUE, "blend"]]
    if json:
        return print_json({"learners": listed, "steps": _settings(STEPS)})
    for learner in listed:
        _hang(f"{learner['name']:<12} ", f"{learner['summary']} ({', '.join(learner['tasks'])})")
        if names:
            for name, about in (learner["settings"] | _settings(STEPS)).items():
                words = "{meaning}. It takes {takes}; by default {default}.".format(**about)
                _hang(f"  {name}: ", words, 6)
        elif learner["settings"]:
            _hang(" " * 13, f"settings: {', '.join(learner['settings'])}")
    return None if names else print("\nFor what each setting means: outsample learners NAME")


def _learner(name: str) -> dict[str, Any]:
    from outsample.learners.cumulative import Cumulative, learner_named

    if name == "blend":
        return {"name": name, "summary": BLEND, "tasks": ["classify", "regress"], "settings": {}}
    learner = learner_named(name)
    tuned = learner.regressor if isinstance(learner, Cumulative) else learner
    return {
        "name": name,
        "summary": learner.summary,
        "tasks": list(learner.tasks),
        "settings": _settings(tuned.parameters),
    }


def _settings(parameters: "Mapping[str, Parameter]") -> dict[str, Any]:
    return {
        name: {"meaning": each.meaning, "takes": each.allowed, "default": each.default}
        for name, each in parameters.items()
    }


def _hang(lead: str, text: str, indent: int = 13) -> None:
    print(textwrap.fill(text, 80, initial_indent=lead, subsequent_indent=" " * indent))
