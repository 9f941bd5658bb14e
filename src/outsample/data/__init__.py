"""Files and frames to a typed dataset.

A source becomes a `RawTable` of cells (`files/`, `memory`), then a `Table` whose columns have kinds
(`kinds`, or `schema` for a later table), then a `Dataset` with a target and roles.
"""
