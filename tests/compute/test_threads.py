import time
from collections import defaultdict

import pytest

from wordfield.compute import threads


def test_a_quota_limits_the_cores(monkeypatch):
    monkeypatch.setattr(threads.os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(threads, "cpu_quotas", lambda: [8, 2.5])
    assert threads.usable_cores() == 3


def test_every_job_runs_once():
    with threads.running([abs] * 4, range(-1000, 0)) as results:
        assert sorted(results) == list(range(1, 1001))


def test_a_worker_s_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError), threads.running([lambda job: 1 / job] * 2, range(-5, 5)) as results:
        list(results)


def test_results_can_keep_the_order_of_the_jobs():
    assert threads.mapped(lambda job: time.sleep(job / 1000) or job, [9, 0, 5, 0, 1], 4) == [9, 0, 5, 0, 1]


def test_jobs_that_need_the_same_thing_keep_their_order_and_others_overlap():
    jobs = [(number, {number % 7, number * number % 11}) for number in range(300)]
    logs, busy, most = defaultdict(list), set(), []

    def work(job):
        busy.add(job[0])
        for _ in range(2):
            for need in job[1]:
                logs[need].append(job[0])
            time.sleep(job[0] % 3 / 5000)
        most.append(len(busy))
        busy.remove(job[0])

    with threads.running_exclusive(work, jobs, 4, lambda job: job[1]) as results:
        assert len(list(results)) == 300
    assert all(log == sorted(log) for log in logs.values())
    assert max(most) > 1
