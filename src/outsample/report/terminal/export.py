"""The summary of `export`."""

from outsample.data.words import counted
from outsample.exporting.result import Exported
from outsample.numerals import number
from outsample.report.opening import Opening
from outsample.report.screen import Screen
from outsample.report.terminal import parts
from outsample.report.text import short

NEGLIGIBLE = 1e-6  # of the predictions' range


def export_screen(made: Exported) -> Screen:
    gap = number(max(made.largest_gap, NEGLIGIBLE), 1)
    where = f"on your table, in {made.dialect}" if made.dialect else "with ONNX Runtime"
    screen = parts.opening(
        Opening(
            f"Wrote {short(made.out.name, 40)}, which reads {counted(len(made.columns), 'column')}",
            [
                f"On {made.checked_rows:,} made-up rows in {made.checked_in}, it is within {gap} "
                "of the model, as a share of the predictions' range."
            ],
            cautions=[
                "It holds training rows." * made.holds_training_rows,
                "See the notes below." * bool(made.notes),
            ],
            advice=f"Run it {where}.",
        )
    )
    screen.item("Notes", made.notes)
    screen.verbatim("File", str(made.out))
    return screen
