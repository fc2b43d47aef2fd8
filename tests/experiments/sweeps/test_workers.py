"""One table from any workers. The cluster is real, on loopback, and has no dashboard."""

import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest

import synfire_brian as sb
from synfire_brian import catalog
from synfire_brian.experiments.sweeps import workers

OPTIONS = {"length": 6, "width": 3, "death": [0.1, 0.3], "failure": 0.1, "trials": 40, "seed": 3}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """Return a function that gives a sweep's table. The model's file is gone by then."""
    path = tmp_path_factory.mktemp("model") / "mine.toml"
    path.write_text(catalog.locate("neuron", "lif").read_text())
    neurons = ["boolean", sb.load_neuron(path)]
    path.unlink()

    def table(**options):
        result = sb.sweep("adder", neuron=neurons, progress=False, **OPTIONS | options)
        return result.rows(), [point.wrong for point in result.points]

    return table


@pytest.fixture(scope="module")
def expected(sweep):
    rows, wrong = sweep(jobs=1)
    assert all(0 < row["correct"] < row["trials"] for row in rows)
    return rows, wrong


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_two_jobs(sweep, expected):
    assert sweep(jobs=2) == expected


def test_a_cluster_by_its_address(sweep, expected, client):
    before = tasks_done(client)
    assert sweep(scheduler=client.scheduler.address) == expected
    assert tasks_done(client) > before


def test_a_cluster_through_joblibs_context(sweep, expected, client):
    before = tasks_done(client)
    with joblib.parallel_config("dask"):
        assert sweep() == expected
    assert tasks_done(client) > before


def test_a_worker_is_killed_midway(sweep, expected, client, tmp_path):
    victim = min(client.run(os.getpid).values())
    journal = tmp_path / "rates.trials.jsonl"
    with ThreadPoolExecutor() as pool:
        job = pool.submit(sweep, scheduler=client.scheduler.address, out=tmp_path / "rates.csv")
        while not (job.done() or journal.exists()):
            time.sleep(0.001)
        os.kill(victim, signal.SIGTERM)
        finished = journal.read_text().count("\n") - 1
        assert job.result(timeout=120) == expected
    assert finished < 160
    assert victim not in client.run(os.getpid).values()


def test_a_task_that_the_cluster_gives_up_on_is_an_error(client):
    with (
        workers.workers(None, client.scheduler.address) as run,
        pytest.raises(sb.SimulationError, match=r"could not run some trials \(KilledWorker"),
    ):
        list(run([joblib.delayed(os._exit)(1)]))


def test_a_local_process_that_dies_is_an_error():
    with workers.workers(2, None) as run, pytest.raises(sb.SimulationError, match="process died"):
        list(run([joblib.delayed(os._exit)(1)]))


def test_an_absent_scheduler_is_an_error(sweep, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "_CONNECTION_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(sb.SimulationError, match="cannot reach a Dask scheduler"):
            sweep(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_missing_extra_is_named(sweep, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sb.SynfireError, match=r"pip install 'synfire-brian\[dask\]'"):
        sweep(scheduler="unused")
