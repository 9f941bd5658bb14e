"""The errors and warnings that users see."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral


class InputError(ValueError):
    """Bad input or usage. The problem says what and where; the hint says what to do."""

    def __init__(self, problem: str, hint: str = "") -> None:
        super().__init__(f"{problem}\n  {hint}" if hint else problem)
        self.problem = problem
        self.hint = hint


class UntrustedError(InputError):
    """A study holds a pickle, and was opened without trust."""


class FindingWarning(UserWarning):
    """A finding, told to a Python caller who may never look at `.findings`."""


class CannotFitError(Exception):
    """A learner cannot fit these rows. The message is shown as its reason for being left out."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message: all of a short list, the start of a long one."""
    shown = [str(name) for name in names]
    if len(shown) <= most:
        return ", ".join(shown)
    return f"{', '.join(shown[:most])}, ... ({len(shown)} in all)"


def suggestion(typed: str, known: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """'Did you mean "x"? ' for the nearest known name or another tool's alias, else nothing."""
    meant = {**(aliases or {}), **{name.casefold(): name for name in known}}
    nearest = difflib.get_close_matches(typed.casefold(), meant, n=1)
    return f'Did you mean "{meant[nearest[0]]}"? ' if nearest else ""


def refuse_unknown(
    keywords: Iterable[str], known: Sequence[str], aliases: Mapping[str, str]
) -> None:
    """Raise for a keyword that a function does not take, with our name for it if there is one."""
    for name in keywords:
        if name not in known:
            hint = suggestion(name, known, {k: v for k, v in aliases.items() if v in known})
            raise InputError(
                f'there is no option "{name}".', hint or f"They are: {listing(known, 50)}"
            )


def whole_number(name: str, value: object, least: int, most: int | None = None) -> int:
    """An option's value, if it is a whole number within these limits."""
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is not None and least <= whole and (most is None or whole <= most):
        return whole
    hint = f"Give a whole number from {least}{'' if most is None else f' to {most:,}'}."
    raise InputError(f"{name} cannot be {value!r}.", hint)


def whole_numbers(name: str, given: object, least: int, most: int, count: int) -> tuple[int, ...]:
    """None, one or up to `count` of them, in order and without repeats."""
    if given is None:
        return ()
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = list(islice(several, count + 1)) or [given]
    if len(values) > count:
        raise InputError(f"at most {count} values of {name} can be tried.", "Narrow the range.")
    return tuple(sorted({whole_number(name, value, least, most) for value in values}))
