"""What is said of a study's links."""

from outsample.data.words import counted
from outsample.numerals import decimals_for, figure, interval
from outsample.report.text import joined
from outsample.report.wording import lowered
from outsample.study.result import LinkGain, Result


def about_links(result: Result) -> str:
    """The graph, and what it added."""
    if (links := result.links) is None:
        return ""
    kind = "weighted " * links.weighted + "directed " * links.directed
    graph = f"{counted(links.links, f'{kind}link')} among {counted(links.rows, 'row')}."
    if not links.gains:
        return f"{graph} The time limit left no time to measure what they add."
    name, gain = next(iter(links.gains.items()))
    title = lowered((result.resampled or result.assessment).titles[name])
    rival = joined(links.learners) + " tuned without them" if links.learners else "the baseline"
    return f"{graph} {_added(gain, title, rival)}".strip()


def methods(result: Result) -> list[str]:
    """For a paper."""
    if (links := result.links) is None:
        return []
    return [
        f"The rows lay in a graph of {counted(links.rows, 'node')} and "
        f"{counted(links.links, 'edge')}, and evaluation was transductive. Degrees and features "
        "smoothed over the graph were computed once, without labels. Labels were propagated from "
        "each training set alone, and cross-fitted within it."
    ]


def _added(found: LinkGain, title: str, rival: str) -> str:
    gain, places = found.gain, decimals_for([found.gain])
    if gain.value is None:
        return ""
    ours, theirs = (figure(each.value, places) for each in (found.with_links, found.without))
    if gain.value == 0 and not gain.low and not gain.high:
        return f"They leave {title} at {ours}, against {rival}."
    limits = f" (95% interval {span})" if (span := interval(gain, places)) else ""
    verdict = "." if gain.excludes_zero else ", which could be chance."
    return (
        f"For the best of a few single learners, they take {title} from {theirs} to {ours}, "
        f"against {rival}: a {'gain' if gain.value > 0 else 'change'} of "
        f"{figure(gain.value, places)}{limits}{verdict}"
    )
