"""The README, the manual and the docstrings say what the code does.

Each page runs from top to bottom in a folder that holds only examples/: its Python, and the
`outsample` lines of its shell blocks. A block with a `# not run` comment is passed over.
"""

import doctest
import importlib
import inspect
import re
import shlex
import shutil
import textwrap
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

import pytest
import typer

import outsample
from outsample.cli.main import COMMANDS, application
from outsample.learners.catalogue import CATALOGUE
from tests.cli.running import run

ROOT = Path(__file__).parents[1]
DOCS, SOURCE = ROOT / "docs", ROOT / "src"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
PYTHON, SHELL = ("python", "pycon"), ("sh", "bash", "shell", "console")


@dataclass(frozen=True)
class Example:
    language: str
    code: str
    line: int


def read(path):
    return path.read_text(encoding="utf-8")


def examples(text):
    return [
        Example(block[1], textwrap.dedent(block[2]), text.count("\n", 0, block.start(2)))
        for block in FENCED.finditer(text)
        if block[1] in PYTHON + SHELL and "# not run" not in block[2]
    ]


def commands(example):
    """The `outsample` commands, each up to any comment, pipe or redirection."""
    prompt = r"\$ " if example.language == "console" else ""
    for line in re.findall(rf"^{prompt}(outsample .*)", example.code.replace("\\\n", ""), re.M):
        words = shlex.split(line, comments=True)
        yield shlex.join(takewhile(lambda word: word not in ("|", ">"), words))


def check_doctest(test):
    report = []
    doctest.DocTestRunner(verbose=False).run(test, out=report.append, clear_globs=False)
    assert not report, "".join(report)


def follow(text, name):
    names = {"__name__": "example"}
    for example in examples(text):
        if example.language == "python":
            exec(compile("\n" * example.line + example.code, name, "exec"), names)
        elif example.language == "pycon":
            test = doctest.DocTestParser().get_doctest(
                example.code, names, name, name, example.line
            )
            check_doctest(test)
            names |= test.globs
        else:
            for command in commands(example):
                run(command)


def section(text, title):
    return re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", text, re.MULTILINE | re.DOTALL)[1]


def unnamed(names, text):
    """Those of the names that start no `code` in the text."""
    return [name for name in names if not re.search(rf"[`.]{re.escape(name)}[ `(\[]", text)]


@pytest.fixture
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("beside_the_examples")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(read(page))], ids=lambda page: page.stem
)
def test_every_example_on_a_page_runs(page):
    follow(read(page), str(page))


@pytest.mark.usefixtures("beside_the_examples")
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(SOURCE.rglob("*.py")) if ">>> " in read(path)],
    ids=lambda path: path.relative_to(SOURCE).as_posix(),
)
def test_every_docstring_example_prints_what_it_says(path):
    name = ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")
    tests = doctest.DocTestFinder().find(importlib.import_module(name))
    assert sum(len(test.examples) for test in tests) == read(path).count(">>> ")
    for test in tests:
        check_doctest(test)


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "assert 1 == 2"),
        ("pycon", ">>> 1\n2"),
        ("sh", "outsample learners \\\n  nonesuch"),
        ("console", "$ outsample learners nonesuch | head"),
    ],
)
def test_a_broken_example_fails_unless_it_is_marked(language, code):
    with pytest.raises(AssertionError):
        follow(f"```{language}\n{code}\n```\n", "page.md")
    follow(f"```{language}\n# not run: it is broken\n{code}\n```\n", "page.md")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_reference_names_every_option_of_a_command(name):
    command = typer.main.get_command(application()).commands[name]
    options = [word for each in command.params for word in each.opts if word.startswith("--")]
    reference = read(DOCS / "reference.md")
    assert "--json" in options
    assert not unnamed(options, section(reference, "Shared options") + section(reference, name))


def test_the_reference_names_every_keyword_of_compare():
    reference = read(DOCS / "reference.md")
    tables = section(reference, "Shared options") + section(reference, "compare")
    listed = re.findall(r"^\|[^|]*\| `(\w+)`", tables, re.MULTILINE)
    assert sorted(listed) == sorted(inspect.signature(outsample.compare).parameters)


def test_the_reference_names_everything_public_in_python():
    names = [*outsample.__all__, *outsample.learners.__all__, *vars(outsample.Study)]
    public = [name for name in names if not name.startswith("_")]
    assert not unnamed(public, section(read(DOCS / "reference.md"), "Python"))


def test_the_learners_page_has_a_row_for_every_learner_simplest_first():
    table = read(DOCS / "learners.md").partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE) == [*CATALOGUE, "blend"]


def test_the_findings_page_has_a_row_for_every_check():
    checks = "".join(map(read, (SOURCE / "outsample/findings").glob("*.py")))
    codes = set(re.findall(r'Finding\(\s*"(\w+)"', checks))
    rows = set(re.findall(r"^\| `(\w+)` \|", read(DOCS / "findings.md"), re.MULTILINE))
    assert codes <= rows
    source = "".join(map(read, (SOURCE / "outsample").rglob("*.py")))
    assert [code for code in rows if f'"{code}"' not in source] == []
