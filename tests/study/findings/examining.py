"""Shortcuts from a table to its findings."""

from outsample.data.dataset import load_dataset
from outsample.data.roles import Roles
from outsample.study.findings import Wishes, examine


def examined(table, target="y", keep=(), **roles):
    return examine(load_dataset(table, target, roles=Roles(keep=keep, **roles)), Wishes(keep))


def found(*arguments, **keywords):
    return {each.code: each.columns for each in examined(*arguments, **keywords).findings}
