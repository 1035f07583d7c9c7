import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
import torch

from cattlesdk import CattleCounter, GirthEstimator, references
from cattlesdk.inference import Batcher
from cattlesdk.workers import in_parallel


class Device(torch.nn.Linear):
    """Stands in for a GPU that holds only so many images."""

    def __init__(self, room):
        super().__init__(1, 1)
        self.room, self.batches, self.free = room, [], threading.Event()

    def forward(self, pixels):
        self.free.wait()
        if len(pixels) > self.room:
            raise torch.OutOfMemoryError
        self.batches.append(len(pixels))
        return (pixels[:, 0, 0, 0],)


def test_waiting_threads_share_a_batch_that_shrinks_to_fit():
    device, batcher = Device(room=5), Batcher()
    with ThreadPoolExecutor(8) as pool:
        images = [[np.full((4, 4, 3), 2 * n + m, np.uint8) for m in (0, 1)] for n in range(8)]
        answers = pool.map(lambda pair: batcher.infer(device, pair)[0].tolist(), images)
        threading.Timer(0.3, device.free.set).start()
        assert sum(answers, []) == list(range(16))
    assert 2 < max(device.batches) <= 5
    device.room = 0
    with pytest.raises(torch.OutOfMemoryError):
        batcher.infer(device, images[0])


def test_workers_keep_the_order_read_little_ahead_and_leave_torchs_threads_alone():
    threads, numbers = torch.get_num_threads(), count()
    doubled = in_parallel(lambda number: 2 * number, numbers)
    assert [next(doubled) for _ in range(50)] == list(range(0, 100, 2))
    assert next(numbers) < 60
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == threads


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_cuda_agrees_with_the_cpu(counter, estimator, paddock, cow, lying_cow):
    on_cpu = counter.predict(paddock).density_map.sum()
    for item in CattleCounter().predict_many([paddock] * 16):
        assert item.result.density_map.sum() == pytest.approx(on_cpu, rel=0.01)
    for photo, reference in (
        (cow, references.WithersHeight(129)),
        (lying_cow, references.CIGARETTE_BOX),
    ):
        girth = GirthEstimator().predict(photo, reference=reference).girth_cm
        assert girth == pytest.approx(
            estimator.predict(photo, reference=reference).girth_cm, rel=0.01
        )
