"""The kept results, as cells and as the tables of the manual."""

import json
from dataclasses import dataclass

from benchmarks.matrix.jobs import JOBS
from benchmarks.matrix.recipes import TABLES
from benchmarks.matrix.work import result_file


@dataclass(frozen=True)
class Cell:
    job: str
    input: str
    seconds: dict[str, tuple[float, float]]  # ours and the peer's, by our side; none if any failed
    megabytes: tuple[float, float] | None  # of the command and the script
    agrees: bool | None  # None where there is no answer to compare

    def __str__(self):
        times = (
            f"{side} {ours:.3g} s against {theirs:.3g}, {self.ratio(side)}"
            for side, (ours, theirs) in self.seconds.items()
        )
        memory = ["{:.0f} MB against {:.0f}".format(*self.megabytes)] if self.megabytes else []
        return f"{self.job}, {self.input}: {'; '.join([*times, *memory])}"

    def ratio(self, side):
        if not self.seconds:
            return "**failed**"
        ours, theirs = self.seconds[side]
        ratio = theirs / ours
        words = (
            f"{ratio:.0f}x"
            if ratio >= 10
            else f"{ratio:.1f}x"
            if ratio >= 1
            else f"**{ratio:.2f}x**"
        )
        return f"{words}, **disagree**" if self.agrees is False else words


def read_cell(folder, job, name):
    row = JOBS[job]
    try:
        function, command, peer = (
            getattr(row, side) and json.loads((folder / name / result_file(job, side)).read_text())
            for side in ("function", "command", "peer")
        )
    except FileNotFoundError:
        return Cell(job, name, {}, None, None)
    seconds, megabytes, agrees = {}, None, None
    if command:
        seconds["command"] = command["seconds"], peer["whole"]
        megabytes = command["megabytes"], peer["megabytes"]
    if function:
        seconds["function"] = function["seconds"], peer["seconds"]
        if row.agree and function["answer"] is not None:
            agrees = bool(row.agree(function["answer"], peer["answer"]))
    return Cell(job, name, seconds, megabytes, agrees)


def markdown(cells):
    """One table for the tables, and one for the inputs that come only small and large."""
    tabular = [cell for cell in cells if cell.input in TABLES]
    others = [cell for cell in cells if cell.input not in TABLES]
    parts = (tabular, list(TABLES)), (others, ["small", "large"])
    return "\n\n".join(_table(*part) for part in parts if part[0])


def _table(cells, columns):
    lines = [["", *columns, "MB", "Peer"], ["---", *["--:"] * (len(columns) + 1), "---"]]
    for job in dict.fromkeys(cell.job for cell in cells):
        row, found = JOBS[job], {c.input.split()[0]: c for c in cells if c.job == job}
        peer = row.peer + (f", with no {row.spared}" if row.spared else "")
        for side in (side for side in ("command", "function") if getattr(row, side)):
            ratios = [found[name].ratio(side) if name in found else "" for name in columns]
            peaks = zip(*(cell.megabytes for cell in found.values() if cell.megabytes), strict=True)
            memory = " / ".join(f"{max(each):,.0f}" for each in peaks) * (side == "command")
            title = f"`{'outsample ' * (side == 'command')}{getattr(row, side)}`"
            lines.append([title + " †" * bool(row.spared), *ratios, memory, peer])
            peer = ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
