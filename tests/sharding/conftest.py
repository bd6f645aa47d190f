import contextlib
import importlib
import os
from unittest import mock

import pytest

import tensorcore as tc


@pytest.fixture(scope="session")
def distributed():
    return (importlib.import_module if os.environ.get("CI") else pytest.importorskip)("distributed")


@pytest.fixture(scope="session")
def start_cluster(distributed):
    """A client of a cluster on loopback, which serves no dashboard."""

    @contextlib.contextmanager
    def start(workers, **options):
        quiet = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
        private = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
        # Dask leaves OMP_NUM_THREADS=1 in our environment. A later import of torch would apply that to our OpenMP.
        environment = dict(os.environ)
        with (
            mock.patch.dict(os.environ),
            distributed.LocalCluster(n_workers=workers, threads_per_worker=1, **quiet, **private, **options) as cluster,
            distributed.Client(cluster, set_as_default=False, timeout=120) as client,
        ):
            os.environ.clear()
            os.environ.update(environment)
            yield client

    return start


@pytest.fixture(scope="module")
def client(start_cluster):
    with start_cluster(3) as client:
        yield client


@pytest.fixture(scope="module")
def processes():
    with tc.ProcessPool(5) as pool:
        yield pool


@pytest.fixture(scope="module")
def cluster(client):
    with tc.DaskPool(client) as pool:
        yield pool


@pytest.fixture(scope="module", params=["processes", "cluster"])
def pool(request):
    return request.getfixturevalue(request.param)
