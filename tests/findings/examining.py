"""Shortcuts from a table to its findings."""

from outsample.data.loading import load_dataset
from outsample.data.roles import Roles
from outsample.findings import Overrides, examine


def examined(table, target="y", keep=(), **roles):
    return examine(load_dataset(table, target, roles=Roles(keep=keep, **roles)), Overrides(keep))


def found(*arguments, **keywords):
    return {each.code: each.columns for each in examined(*arguments, **keywords).findings}
