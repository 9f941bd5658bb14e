"""The JSON lines of `benchmarks.accuracy` as tables: python -m benchmarks.accuracy_summary FILE"""

import fileinput
import json

import numpy as np
from scipy.stats import wilcoxon

# Each peer's run, and which of ours it is set against.
RIVALS = {
    "flaml": "standard",
    "autogluon": "standard",
    "flaml long": "limited",
    "autogluon long": "limited",
}
COLUMNS = {
    "standard": "Ours",
    "flaml": "FLAML, our time",
    "autogluon": "AutoGluon, our time",
    "limited": "Ours, within 30 s",
    "flaml long": "FLAML, 60 s",
    "autogluon long": "AutoGluon, 60 s",
}


def cell(record, run):
    if run not in record:
        return "no model"
    loss = record[run]["loss"]
    text = f"{loss:,.0f}" if loss >= 1000 else f"{loss:#.4g}"
    if run in RIVALS and loss <= record[RIVALS[run]]["loss"]:
        text = f"**{text}**" + " ‡" * record[run]["far ahead of us"]
    return f"{text} ({record[run]['seconds']:.0f} s)"


def wins(records, run):
    if run not in RIVALS:
        return ""
    won = [each[RIVALS[run]]["loss"] < each[run]["loss"] for each in records if run in each]
    return f"{sum(won)} of {len(won)}"


def print_peers(records):
    print("| Table |", " | ".join(COLUMNS.values()), "|\n|---|" + "--:|" * len(COLUMNS))
    for record in records:
        print("|", record["table"], "|", " | ".join(cell(record, run) for run in COLUMNS), "|")
    print("| We win |", " | ".join(wins(records, run) for run in COLUMNS), "|\n")


def print_effort(records, effort):
    loss, seconds = (
        np.array([each[effort][key] / each["standard"][key] for each in records])
        for key in ("loss", "seconds")
    )
    print(
        f"{effort}: better than standard on {np.sum(loss < 1)} of {len(loss)} "
        f"(Wilcoxon p = {wilcoxon(np.log(loss)).pvalue:.3f}). The loss changes by "
        f"{loss.mean() - 1:+.1%} on average (median {np.median(loss) - 1:+.1%}, "
        f"{loss.min() - 1:+.1%} to {loss.max() - 1:+.1%}). The median time is "
        f"{np.median(seconds):.2f}x ({seconds.min():.2f} to {seconds.max():.2f})."
    )


def main():
    with fileinput.input() as lines:
        records = [json.loads(line) for line in lines if line.startswith("{")]
    if all("limited" in record for record in records):
        print_peers(records)
    for effort in "quick", "standard", "thorough":
        if ran := [record for record in records if effort in record]:
            if effort != "standard":
                print_effort(ran, effort)
            held = sum(record[effort]["held"] for record in ran)
            print(f"{effort}: the interval held the test score on {held} of {len(ran)}.")


if __name__ == "__main__":
    main()
