"""Map a function over documents on Ray Data, with its model loaded once a worker."""

import logging
import os
import secrets
import site
import socket
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from kpe_core.encoders.devices import GPU_IS_ASSIGNED
from kpe_core.errors import KpeError
from kpe_core.notices import inform

Key = TypeVar("Key")
Input = TypeVar("Input")
Output = TypeVar("Output")

REQUIREMENT = "ray[data]>=2.61,<2.62"
_SENT_TO_WORKERS = ("KPE_DEVICE", "KPE_PRECISION")
# Small blocks first, so that a short corpus is shared by all workers; then larger ones, which cost Ray less.
_SMALL_BLOCK, _SMALL_BLOCKS, _LARGE_BLOCK = 4, 128, 32
_BYTES_A_WORKER = 2 * 2**30
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
_CLUSTERS = "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"  # At 0 when Ray is imported, it keeps to loopback, on Linux too.


def ray_map(
    address: str,
    make_worker: Callable[[], Callable[[Input], Output]],
    items: Iterable[tuple[Key, Input]],
    *,
    device: str | None = None,
) -> Iterator[tuple[Key, Output]]:
    """Yield ``(key, worker(item))`` for each item, once and in order, even if workers die.

    `make_worker` runs once in each worker. `address` is a cluster's, or ``local`` for a Ray that lasts for this call.
    The items go to Ray's object store before the work starts, so the workers need no access to the input's files.
    If `device` or ``KPE_DEVICE`` names CUDA, each worker gets a GPU; a local Ray uses only one that is named by number.
    Until the last result, ``sys.stdout`` is standard error: take hold of the real one first to write to it.
    """
    if find_spec("ray") is None:
        raise KpeError(f"`ray=` needs Ray, which is not installed. Run: pip install '{REQUIREMENT}'")
    device = device or os.environ.get("KPE_DEVICE", "")
    pending = iter(items)
    if (first := next(pending, None)) is None:
        return
    with _connected(address, device) as ray:
        keys: list[Key] = []
        blocks = [ray.put(block) for block in _blocks(chain([first], pending), keys)]
        done = 0
        try:
            mapped = _mapped(ray, blocks, make_worker, device.startswith("cuda"))
            for batch in mapped.iter_batches(batch_size=None, batch_format="pyarrow"):
                for row in batch.to_pylist():
                    if row["error"]:
                        raise KpeError(row["error"])
                    if row["position"] != done:
                        raise KpeError(f"Ray returned document {keys[row['position']]} out of turn. Run it again.")
                    yield keys[done], ray.cloudpickle.loads(row["result"])
                    done += 1
        except ray.exceptions.RayError as error:
            reason = str(error).strip().rpartition("\n")[2][:300]
            raise KpeError(
                f"Ray gave up after {done:,} documents ({reason}). Check that each node has memory to spare and the "
                "same Keyphrase Lab installed, then run the command again."
            ) from error
        if done != len(keys):
            raise KpeError(f"Ray returned {done:,} of {len(keys):,} documents. Run the command again.")


def _blocks(items: Iterator[tuple[Key, Input]], keys: list[Key]) -> Iterator[Any]:
    """Arrow tables of positions and items, which travel as everything does between Ray's processes."""
    import pyarrow
    from ray import cloudpickle

    while some := list(islice(items, _SMALL_BLOCK if len(keys) < _SMALL_BLOCK * _SMALL_BLOCKS else _LARGE_BLOCK)):
        positions = range(len(keys), len(keys) + len(some))
        keys += [key for key, _ in some]
        yield pyarrow.table({"position": positions, "item": [cloudpickle.dumps(item) for _, item in some]})


def _mapped(ray: Any, blocks: list[Any], make_worker: Callable[[], Callable[[Any], Any]], on_gpus: bool) -> Any:
    """A worker a core, or with `on_gpus` a GPU, as far as memory goes. Ray restarts one that dies."""
    resources = ray.cluster_resources()
    gpus = int(resources.get("GPU", 0)) * on_gpus
    workers = max(
        1, min(gpus or int(resources.get("CPU", 1)), int(resources.get("memory", 0)) // _BYTES_A_WORKER, len(blocks))
    )
    inform("Running on Ray with 1 worker." if workers == 1 else f"Running on Ray with {workers} workers.")
    dataset = ray.data.from_arrow_refs(blocks)
    dataset.context.execution_options.preserve_order = True
    return dataset.map_batches(
        _Worker,
        fn_constructor_args=(make_worker, {name: os.environ[name] for name in _SENT_TO_WORKERS if name in os.environ}),
        compute=ray.data.ActorPoolStrategy(size=workers),
        batch_size=None,
        batch_format="pyarrow",
        num_cpus=1,
        num_gpus=int(gpus > 0),
    )


class _Worker:
    """Loads at its first block, where a user's mistake can be handed back as a message and not as a dead actor."""

    def __init__(self, make_worker: Callable[[], Callable[[Any], Any]], variables: Mapping[str, str]) -> None:
        os.environ.update({**variables, GPU_IS_ASSIGNED: "1"})
        self._make = make_worker
        self._work: Callable[[Any], Any] | None = None

    def __call__(self, block: Any) -> Any:
        import pyarrow
        from ray import cloudpickle

        results, message = [b""] * len(block), ""
        try:
            self._work = self._work or self._make()
            results = [cloudpickle.dumps(self._work(cloudpickle.loads(item))) for item in block["item"].to_pylist()]
        except KpeError as error:
            message = str(error)
        packed = pyarrow.array(results, pyarrow.large_binary())
        return pyarrow.table({"position": block["position"], "result": packed, "error": [message] * len(block)})


@contextmanager
def _connected(address: str, device: str) -> Iterator[Any]:
    """Ray, connected to `address`. A connection that the caller has made already is used, and left open."""
    if address != "local":
        _check_reachable(address)
    elif "ray" not in sys.modules:
        os.environ[_CLUSTERS] = "0"
    os.environ.update(_QUIET)
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints the death of a worker among our results.
        import ray
        import ray.data

        if not ray.is_initialized():
            home = stack.enter_context(tempfile.TemporaryDirectory())
            stack.callback(ray.shutdown)
            try:
                with _options(address, home) as options, _only_gpu(device), warnings.catch_warnings(action="ignore"):
                    ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (OSError, ValueError, RuntimeError) as error:
                reason = str(error).strip().partition("\n")[0]
                raise KpeError(
                    f'Cannot use Ray at {address} ({reason}). Check the cluster, or give `ray="local"`.'
                ) from error
        for name in ("ray", "ray.data"):  # What goes wrong comes back as an exception.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        yield ray


@contextmanager
def _options(address: str, home: str) -> Iterator[dict[str, Any]]:
    """The options of ``ray.init``, for as long as it runs. With them, a local Ray contacts no other host.

    Even with usage statistics off, Ray asks cloud metadata addresses where it runs, unless its home folder describes
    the cluster. So its own processes get a `home` that does, and the workers get the user's back.
    """
    if address != "local":
        yield {}
        return
    if os.environ.get(_CLUSTERS) != "0":
        raise KpeError(f"Ray is imported already, and would listen on the network. Set {_CLUSTERS}=0 beforehand.")
    variable, users_home = "USERPROFILE" if os.name == "nt" else "HOME", str(Path.home())
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))  # Ray would keep it in a home that workers lack.
    os.environ.update({"PYTHONUSERBASE": site.getuserbase(), variable: home})
    try:
        yield {"include_dashboard": False, "runtime_env": {"env_vars": {variable: users_home}}}
    finally:
        os.environ[variable] = users_home


@contextmanager
def _only_gpu(device: str) -> Iterator[None]:
    """A Ray that starts within the block sees only the GPU that `device` names by number, if it names one."""
    number, before = device.removeprefix("cuda:"), os.environ.get("CUDA_VISIBLE_DEVICES")
    if not number.isdecimal():
        yield
        return
    visible = dict(enumerate(before.split(","))).get(int(number), "") if before else number
    os.environ["CUDA_VISIBLE_DEVICES"] = visible
    try:
        yield
    finally:
        del os.environ["CUDA_VISIBLE_DEVICES"]
        if before is not None:
            os.environ["CUDA_VISIBLE_DEVICES"] = before


def _check_reachable(address: str) -> None:
    """Ray itself would try a wrong address for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if "/" in address or not parts.hostname or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), timeout=5).close()
    except ValueError:
        raise KpeError(f"{address!r} is no address for Ray Data. Give local, auto, or the head's HOST:PORT.") from None
    except OSError as error:
        raise KpeError(
            f'No Ray answers at {address}. Start it with `ray start --head`, or give `ray="local"`.'
        ) from error
