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
    if own := links.on_unlabelled:
        luck = f" Accuracy on just the rows with no target should be {interval(own)}."
    else:
        luck = ""
    if not links.gains:
        return f"{graph} The time limit left no time to measure what they add.{luck}"
    name, gain = next(iter(links.gains.items()))
    titles = (result.resampled or result.assessment).titles
    rival = joined(links.learners) + " tuned without them" if links.learners else "the baseline"
    return f"{graph} {_added(gain, lowered(titles[name]), rival)}".strip() + luck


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
    limits = f" (95% interval {span})" if (span := interval(gain, places)) else ""
    clear = gain.low is not None and gain.high is not None and gain.low * gain.high > 0
    return (
        f"They take {title} from {theirs} to {ours}, against {rival}: "
        f"a gain of {figure(gain.value, places)}{limits}{', which could be chance' * (not clear)}."
    )
