"""Blocks as one HTML file that fetches nothing. Every value is escaped."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from outsample.report.blocks import Block, Section
from outsample.report.plots import svg
from outsample.report.text import plain
from outsample.version import __version__


def page(
    subject: str,
    title: str,
    opening: Sequence[Block],
    sections: Sequence[Section],
    warnings: Sequence[Block] = (),
) -> str:
    """`subject` is the small line above the title, and `opening` is the answer.

    The `warnings` stand between that line and the title.
    """
    style, script = _asset("page.css"), _asset("page.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; "
        f"script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    template = _templates().get_template("page.html")
    return template.render(
        subject=subject,
        title=title,
        warnings=warnings,
        opening=opening,
        sections=[section for section in sections if section.blocks],
        style=style,
        script=script,
        policy=policy,
        version=__version__,
    )


def fragment(blocks: Sequence[Block]) -> str:
    """For a notebook, which brings its own styles and would read $ as mathematics."""
    return _templates().get_template("fragment.html").render(blocks=blocks)


@functools.cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("outsample.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    environment.filters["picture"] = lambda panel: Markup(svg.svg(panel))
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("outsample.report") / "templates" / name).read_text("utf-8"))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
