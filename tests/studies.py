"""Shortcuts for tests that run whole studies."""

import outsample


def quick(table, learners="logistic,knn", **options):
    """A small study of the column "y"."""
    options = {"effort": "quick", "report": False, "threads": 1, **options}
    return outsample.compare(table, "y", learners=learners, **options)


def without_times(document):
    """A study's JSON less the only part that may differ between runs."""
    if isinstance(document, dict):
        return {key: without_times(value) for key, value in document.items() if key != "seconds"}
    return [without_times(item) for item in document] if isinstance(document, list) else document


def codes(found):
    """Of the findings of a study, a table or a result."""
    return [finding.code for finding in found.findings]
