import io

import numpy as np
import polars as pl
import pytest

import outsample
from outsample.data import files
from outsample.data.echo import Echo
from outsample.data.options import AS_FOUND
from outsample.model.batches import predicted_batches

X = np.arange(60.0)
TABLE = {"x": X, "shop": ["a", "b"] * 30}
QUICK = {"learners": ["ridge"], "effort": "quick", "threads": 1, "report": False}
STUDIES = {
    "regress": lambda: outsample.compare(TABLE, X + X % 7, **QUICK),
    "classify": lambda: outsample.compare(TABLE, np.where(X + X % 9 > 30, "hi", "lo"), **QUICK),
    "rank": lambda: outsample.compare({**TABLE, "q": X % 10}, X // 15, query="q", **QUICK),
    "cluster": lambda: outsample.cluster(TABLE, 2, methods=["kmeans"], threads=1, report=False),
}


@pytest.mark.filterwarnings("ignore::outsample.FindingWarning")
@pytest.mark.parametrize("kind", STUDIES)
def test_closing_rows_change_nothing_about_the_others(kind, tmp_path, monkeypatch):
    model = STUDIES[kind]().model
    monkeypatch.setattr(files, "BATCH_BYTES", 40)

    def predicted(text):
        (path := tmp_path / "new.csv").write_text(text)
        echo, codes = Echo(io.BytesIO()), set()
        for raw, outputs in predicted_batches(model, str(path), AS_FOUND):
            echo.write(raw, outputs)
            codes |= {finding.code for finding in raw.findings}
        return pl.read_csv(echo.out.getvalue(), infer_schema=False), codes

    rows = "shop,x\na,10\nb,20\na,40\n"
    (plain, usual), (closed, codes) = predicted(rows), predicted(rows + "Total,70\n" + ",\n" * 50)
    assert closed.head(3).equals(plain)
    assert (len(closed), closed[:, -1].count()) == (54, 3)
    assert codes - usual == {"totals_row", "empty_rows"}
