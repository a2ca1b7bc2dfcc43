from pathlib import Path

import pytest

from tests.support import POINTS, make_complaints


@pytest.mark.slow
def test_it_ends_with_the_top_problems_and_how_the_columns_were_read(command):
    make_complaints(["ads", "easy"], 8).rename(columns={"text": "Body"}).to_csv("apps.csv")
    lines = command("report apps.csv --out out --encoder word2vec --language zh").splitlines()
    assert sum(name in line for line in lines for name in POINTS["ads"]) == 1
    assert lines[-2].startswith("Columns of apps.csv: ") and "Body -> text" in lines[-2]
    assert "评论说了什么" in Path(lines[-1].removeprefix("Report: ")).read_text()
