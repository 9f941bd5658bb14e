"""The leaderboard and the account of the winner."""

from outsample.inference.assessment import assess
from outsample.inference.paired import Contender, difference, tied_with_best
from outsample.study.choosing.names import BLEND
from outsample.study.contest import FINAL, Contest
from outsample.study.result import Chosen, Standing


def leaderboard(contest: Contest) -> tuple[Standing, ...]:
    """Every family's nested estimates, best first."""
    goal, names = contest.design.goal, list(contest.verdicts[FINAL].choices)
    evidence = dict(zip(names, contest.workers.map(contest.evidence, names), strict=True))
    tied = tied_with_best(goal.objective, evidence)

    def standing(name: str) -> Standing:
        estimates = assess(evidence[name], also=[goal.measure], per_class=False).estimates
        members = [contest.tuned[member] for member in contest.choice(FINAL, name).weights]
        trials = () if name == BLEND else contest.tuned[name].trials
        seconds = sum(member.seconds for member in members)
        return Standing(name, contest.settings(name), estimates, tied[name], seconds, trials)

    def loss(row: Standing) -> float:
        return -Contender(goal.objective, evidence[row.learner]).merit

    return tuple(sorted(contest.workers.map(standing, names), key=loss))


def chosen(contest: Contest) -> Chosen:
    verdict = contest.verdicts[FINAL]
    lead = None
    if verdict.winner == BLEND:
        pair = contest.evidence(BLEND), contest.evidence(verdict.best_single)
        lead = difference(contest.design.goal.measure, *pair).estimate
    return Chosen(
        verdict.winner,
        contest.settings(verdict.winner),
        contest.choice(FINAL).decision.threshold,
        contest.design.rules.insisted,
        verdict.best_single,
        lead,
    )
