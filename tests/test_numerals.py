import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import outsample
from outsample import numerals
from outsample.inference.estimates import Estimate
from outsample.numerals import percent, with_interval
from outsample.report.text import short


@pytest.mark.parametrize(
    ("estimate", "shown"),
    [
        (Estimate(0.7681, 0.7152, 0.8204), "0.768 (0.715 to 0.820)"),
        (Estimate(0.99903, 0.99841, 0.99937), "0.99903 (0.99841 to 0.99937)"),
        (Estimate(48213.7, 47001.2, 49876.0), "48,214 (47,001 to 49,876)"),
        (Estimate(2.5e9, 9e8, 3e9), "2,500,000,000 (900,000,000 to 3,000,000,000)"),
        (Estimate(3.2e-12, 9e-13, 4e-12), "3.20×10^-12 (0.90×10^-12 to 4.00×10^-12)"),
        (Estimate(0.5), "0.500"),
        (Estimate(None, reason="nothing was predicted positive"), "undefined"),
    ],
)
def test_an_estimate_has_enough_digits_to_tell_its_limits_apart(estimate, shown):
    assert with_interval(estimate) == shown


def test_a_share_is_never_rounded_to_all_or_nothing():
    assert [percent(share) for share in (0, 1e-5, 0.9996, 1)] == ["0%", "<0.1%", ">99.9%", "100%"]


SIZES = st.builds(lambda m, p: m * 10.0**p, st.floats(-9.999, 9.999), st.integers(-30, 30))
SEEDED = settings(max_examples=150, derandomize=True, deadline=None)


def read(text):
    return float(text.replace(",", "").replace("×10^", "e"))


def notation(text):
    """Its decimals and its power of ten."""
    found = re.fullmatch(r"-?\d{1,3}(?:,\d{3})*(?:\.(\d+))?(?:×10\^(-?\d+))?", text)
    return len(found[1] or ""), found[2]


@SEEDED
@given(SIZES | st.floats(allow_nan=False, min_value=-1e308, max_value=1e308))
def test_a_figure_is_short_and_right_to_three_significant_figures(value):
    text = numerals.figure(value)
    assert notation(text)
    assert len(text) <= 21
    assert read(text) == pytest.approx(value, rel=0.005, abs=1e-320)


@SEEDED
@given(SIZES.filter(lambda x: abs(x) > 1e-40), st.floats(1e-4, 50), st.floats(1e-4, 50))
def test_an_estimate_and_its_limits_share_a_notation_that_tells_them_apart(value, below, above):
    estimate = Estimate(value, value - below * abs(value), value + above * abs(value))
    shown = [numerals.value_of(estimate), *numerals.interval(estimate).split(" to ")]
    assert len({*map(notation, shown)}) == 1
    middle, low, high = map(read, shown)
    assert low <= middle <= high
    assert low < high


@SEEDED
@given(SIZES, st.lists(st.floats(0.001, 1000), min_size=1, max_size=6))
def test_a_column_shares_a_notation(size, ratios):
    assert len({*map(notation, numerals.figures(*(size * r for r in ratios)))}) == 1


@SEEDED
@given(SIZES, st.integers(1, 17), st.sampled_from([float, np.float64]))
def test_a_typed_number_reads_back_to_the_figures_that_were_asked_for(value, significant, kind):
    text = numerals.typed(kind(value), significant)
    assert float(text) == pytest.approx(value, rel=5.1 * 10.0**-significant, abs=1e-320)
    assert "e" not in numerals.number(kind(value), significant)


def test_one_wild_value_does_not_make_its_column_endless():
    assert numerals.figures(1.5, 2.5, 3e200) == ["1.50", "2.50", "3.00×10^200"]


def test_shares_that_are_read_together_share_their_decimals():
    assert numerals.percents(0.97, 0.995) == ["97.0%", "99.5%"]


# They write numbers for a machine, round a grid, name a stored column, or spell a clock's time.
NOT_FOR_READING = {"numerals", "cart", "grids", "generated", "excel", "dialects", "running"}
DRAWN = ("report/plots/svg.py",)


def test_no_other_module_formats_a_fraction():
    source, found = Path(outsample.__file__).parent, []
    for path in source.rglob("*.py"):
        name, text = path.relative_to(source).as_posix(), path.read_text("utf-8")
        if path.stem in NOT_FOR_READING or name.startswith(DRAWN):
            continue
        specs = re.findall(
            r"\{[^{}\s]*(?:\([^{}]*\))?:[z+,\d]*(?:\.(?:\d+|\{\w+\}))?[efg%]\}", text
        )
        found += [(name, spec) for spec in specs]
    assert found == []


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("ab 体é\u0301\x1b\n\x9b😀"), max_size=60), st.integers(2, 40))
def test_shortened_text_fits_and_has_no_control_code(text, width):
    shown = short(text, width)
    assert cell_len(shown) <= width
    assert not any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown)
