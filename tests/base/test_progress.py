import math
from types import SimpleNamespace

from wordfield.base import progress
from wordfield.base.progress import Meter, Training


def test_a_meter_times_only_its_own_work_and_reports_seldom_except_at_an_epochs_end(monkeypatch):
    clock, events = iter([100, 100, 100.01, 102, 102.01]), []
    monkeypatch.setattr(progress, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    meter = Meter(events.append, epochs=5, work=100, tokens=3000, done=20)
    meter.report(1, 0.9, epoch_done=True)
    assert events[0].tokens_per_second == 0 and math.isnan(events[0].seconds_left)
    meter.done = 30
    for _ in range(3):
        meter.report(2, 0.5, epoch_done=False)
    assert events[1:] == [
        Training(2, 5, fraction=0.3, tokens_per_second=150, seconds_left=14, loss=0.5, epoch_done=False)
    ]
