import pytest

from crowdvoice.store.journal import Store
from crowdvoice.tasks.validation import measuring
from tests.support import add, make_reviews


@pytest.mark.slow
def test_several_processes_measure_each_part_as_one_does(workspace, monkeypatch):
    for seed in range(3):
        add(workspace, make_reviews(seed=seed))
    paths = list(Store(workspace).parts().values())
    monkeypatch.setattr(measuring, "ROWS_A_BATCH", 20)
    alone = list(measuring.measure_parts(paths))
    monkeypatch.setattr(measuring, "processes_for", lambda rows: 2)
    spread = list(measuring.measure_parts(paths))
    assert [(x.path, len(x.rows)) for x in spread] == [(path, 48) for path in paths]
    for first, second in zip(alone, spread, strict=True):
        assert first.rows.equals(second.rows)
        assert first.profiles == second.profiles
