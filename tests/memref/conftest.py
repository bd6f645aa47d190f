import pytest

from tensorcore.memref import storage


@pytest.fixture
def freed(monkeypatch):
    """The addresses that MemRefs have freed, in order."""
    addresses = []
    free = storage.free
    monkeypatch.setattr(storage, "free", lambda address: (addresses.append(address), free(address)))
    return addresses
