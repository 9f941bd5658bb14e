"""Moved to `outsample.numerals`."""

from outsample.numerals import *  # noqa: F403
