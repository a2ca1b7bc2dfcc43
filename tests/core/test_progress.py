from crowdvoice.core import progress


def test_nested_work_moves_one_estimate_of_the_time_left(monkeypatch, caplog):
    now = [0]
    monkeypatch.setattr(progress.time, "monotonic", lambda: now[0])
    caplog.set_level("INFO")
    with progress.in_steps({"read": 1, "write": 3}) as steps:
        steps.begin("read")
        for _ in progress.track(range(2), "outer"):
            for _ in progress.track(range(3), "inner"):
                now[0] += 10
        steps.begin("write")
    assert caplog.messages == [
        "read: 12% of all is done, about 4 minutes left",
        "write: 25% of all is done, about 3 minutes left",
    ]
