"""Sending a study's runs to a Dask cluster. Workers get their files with the work, and only send results back."""

import contextlib
import queue
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _foreign, _native


def work(group: str, file: tuple[str, bytes] | None, foreigners: list[_foreign.Foreign]) -> bytes:
    for foreigner in foreigners:
        foreigner.register()
    if file is None:
        return _native.run_group(group, None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, file[0])
        path.write_bytes(file[1])
        return _native.run_group(group, path)


def answers(cluster: Any, groups: list[tuple[str, Path | None]]) -> Iterator[tuple[int, bytes | None, str] | None]:
    """Each group's number with its results or the reason for having none, as they come; None while waiting."""
    import distributed

    with contextlib.ExitStack() as stack:
        client = stack.enter_context(distributed.Client(cluster)) if isinstance(cluster, str) else cluster
        # Unlike scattered data, a task's result can be made again when its worker dies.
        paths = {path for _, path in groups if path}
        files = {path: client.submit(tuple, [path.name, path.read_bytes()], pure=False) for path in paths}
        running, ended = {}, queue.SimpleQueue[Any]()
        for number, (group, path) in enumerate(groups):
            future = client.submit(work, group, files.get(path), _foreign.named_in(group), pure=False)  # type: ignore[arg-type]
            running[future] = number
            future.add_done_callback(ended.put)
        stack.callback(lambda: client.cancel(list(running)))
        while running:
            try:
                future = ended.get(timeout=0.1)
            except queue.Empty:
                yield None
                continue
            results, reason = None, ""
            try:
                results = future.result()
            except Exception as error:
                reason = f"the cluster could not run it: {error!r}"
            yield running.pop(future), results, reason
