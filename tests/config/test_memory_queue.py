import threading

import pytest
from kombu import Connection


@pytest.fixture
def queue():
    with Connection(transport="config.memory_queue:Transport") as broker, broker.SimpleQueue("trial") as made:
        yield made


def test_a_waiting_worker_is_told_of_a_task(queue):
    threading.Timer(0.05, queue.put, ["task"]).start()

    assert queue.get(timeout=60).payload == "task"


def test_the_wait_ends_when_nothing_comes(queue):
    with pytest.raises(queue.Empty):
        queue.get(timeout=0.01)
