import pytest

from outsample import InputError
from outsample.engine import remote
from outsample.study.progress import Progress
from tests.studies import quick, without_times
from tests.tables import frame

distributed = pytest.importorskip("distributed")


@pytest.fixture
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(
            n_workers=2, processes=False, protocol="tcp://", **local
        ) as cluster,
        cluster.get_client() as client,
    ):
        yield client


class Killing(Progress):
    """After the baseline, ends the workers that hold the table, or all of them."""

    def __init__(self, client, spare):
        self.client, self.spare, self.killed = client, spare, []

    def leading(self, learner, value):
        if self.killed:
            return
        client, scheduler = self.client, self.client.cluster.scheduler
        [table] = [key for key in scheduler.tasks if str(key).startswith("JobData")]
        self.killed = [each.address for each in scheduler.tasks[table].who_has]
        if self.spare:
            client.cluster.scale(3)
            client.wait_for_workers(3)
        else:
            self.killed = list(scheduler.workers)
        for address in self.killed:
            client.sync(scheduler.remove_worker, address, stimulus_id="test")


def test_a_study_outlives_every_worker_that_held_the_table(client):
    killing = Killing(client, spare=True)
    study = quick(frame(), "lda", scheduler=client, progress=killing)
    assert killing.killed
    assert without_times(study.to_json()) == without_times(quick(frame(), "lda").to_json())


def test_losing_all_workers_is_a_clear_error(client, monkeypatch):
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="has no workers"):
        quick(frame(), "lda", scheduler=client, progress=Killing(client, spare=False))
