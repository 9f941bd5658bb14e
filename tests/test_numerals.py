import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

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


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.sampled_from("ab 体é\u0301\x1b\n\x9b😀"), max_size=60), st.integers(2, 40))
def test_shortened_text_fits_and_has_no_control_code(text, width):
    shown = short(text, width)
    assert cell_len(shown) <= width
    assert not any(ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown)
