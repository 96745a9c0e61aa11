"""Starts Ray, and runs jobs on a pool of actors."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

import torch

# Ray takes an empty address for none.
_LOCAL = os.environ.get("RAY_ADDRESS", "") in ("", "local")
if _LOCAL:  # Ray reads these on import; the first keeps a local instance on loopback
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

try:
    import ray
    import ray.data
except ImportError as error:
    raise ImportError(
        '--ray needs the ray extra. In the project\'s folder, run: pip install ".[ray]"'
    ) from error

_RETRIES = 2  # enough for a node that is taken away, and an end for a job that kills its actor


class Plan(NamedTuple):
    actors: int
    # Whether each takes one of Ray's GPUs, and runs on CUDA.
    gpu: bool


def plan(resources: Mapping[str, float], device: str | None, actors: int | None) -> Plan:
    """`device` is the pipeline's setting. A cluster that has nothing yet may grow on demand."""
    gpus = int(resources.get("GPU", 0))
    # Ray counts Apple's GPUs too, and NVIDIA's whether or not this torch can use them.
    gpu = device.startswith("cuda") if device else gpus > 0 and torch.backends.cuda.is_built()
    if gpu and not gpus and _LOCAL:
        raise ValueError(f"The device is {device}, but Ray finds no GPU. Use --device cpu.")
    room = gpus if gpu else 1 if device == "mps" else int(resources.get("CPU", 0))
    return Plan(actors or max(room, 1), gpu)


def connect() -> Mapping[str, float]:
    """The cluster's resources."""
    if not ray.is_initialized():
        if _LOCAL:
            _start_local()
        else:
            ray.init()
    return ray.cluster_resources()


def _start_local() -> None:
    # Even with the dashboard and usage reporting off, Ray's API server asks the network which
    # cloud it is in. Ray Data does not need that server, and no public option leaves it out.
    from ray._private.node import Node

    start = Node.start_api_server  # fails if Ray renames it, before anything has started
    Node.start_api_server = lambda *_, **__: None  # type: ignore[method-assign]
    try:
        ray.init(address="local", include_dashboard=False)
    finally:
        Node.start_api_server = start  # type: ignore[method-assign]


def run(
    actor: type, arguments: tuple, jobs: Sequence[dict[str, Any]], plan: Plan
) -> Iterator[dict[str, Any]]:
    """What `actor(*arguments)` returns for each job, as they finish."""
    done = ray.data.from_items(list(jobs), override_num_blocks=len(jobs)).map(
        actor,
        fn_constructor_args=arguments,
        compute=ray.data.ActorPoolStrategy(size=min(len(jobs), plan.actors)),
        num_cpus=1,
        num_gpus=int(plan.gpu),
        max_task_retries=_RETRIES,
    )
    try:
        # Without prefetching, as a result that waits here is lost if the run is stopped.
        for batch in done.iter_batches(batch_size=None, prefetch_batches=0, batch_format="pyarrow"):
            yield from cast(Any, batch).to_pylist()
    except ray.exceptions.RayError as error:
        raise ChildProcessError(
            f"Ray gave up on a shard ({type(error).__name__}), perhaps for lack of memory. Run the "
            "command again to resume, with a lower --n-process if need be."
        ) from error
