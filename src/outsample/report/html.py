"""Blocks as one HTML file that fetches nothing. Every value is escaped."""

import base64
import functools
import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from outsample.numerals import typed
from outsample.report.blocks import Answer, Block, Figures, Heading, Paragraph, Section
from outsample.report.opening import Opening
from outsample.report.plots import svg
from outsample.report.text import joints, plain
from outsample.version import __version__

_OPTION = re.compile(r"\(?--[a-z-]{1,20}[.,)]*")


def page(
    subject: str, opened: Opening, details: Sequence[Block], sections: Sequence[Section]
) -> str:
    """`subject` is the small line above the title. The `details` follow the first screen."""
    style, script = _asset("page.css"), _asset("page.js")
    policy = (
        f"default-src 'none'; img-src data:; style-src {_hash(style)}; "
        f"script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    template = _templates().get_template("page.html")
    return template.render(
        subject=subject,
        title=opened.headline,
        opening=[*_first_screen(opened), *details],
        sections=[section for section in sections if section.blocks],
        style=style,
        script=script,
        policy=policy,
        version=__version__,
    )


def fragment(opened: Opening, details: Sequence[Block]) -> str:
    """For a notebook, which brings its own styles and would read $ as mathematics.

    Plots are left out, since they need the page's styles.
    """
    details = [block for block in details if not isinstance(block, Figures)]
    blocks = [Heading(opened.headline), *_first_screen(opened), *details]
    return _templates().get_template("fragment.html").render(blocks=blocks)


def _first_screen(opened: Opening) -> list[Block]:
    """And under it the serious findings in full."""
    return [Answer(opened.lines), *(Paragraph(f.message, "warning") for f in opened.warnings)]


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
    environment.filters["breakable"] = _breakable
    environment.filters["typed"] = typed
    environment.filters["picture"] = lambda panel: Markup(svg.svg(panel))
    return environment


def _breakable(words: str) -> Markup:
    """A browser would break a line within --cost, but not within a long name."""

    def marked(word: str) -> Markup:
        if _OPTION.fullmatch(word):
            return Markup('<span class="option">{}</span>').format(word)
        return Markup("<wbr>").join(joints(word))

    return Markup(" ").join(map(marked, plain(words).split(" ")))


def _asset(name: str) -> Markup:
    return Markup((files("outsample.report") / "templates" / name).read_text("utf-8"))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
