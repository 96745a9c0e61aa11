from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Data, Metrics, Sample, report


def benchmark(
    texts: Annotated[str, Argument(help="A file with one text a line, or a data set's name")],
    preset: Annotated[
        list[str] | None,
        Option(help="Repeatable; default:int8 names a dtype too  [default: fast, default]"),
    ] = None,
    neighbours: Annotated[
        list[int] | None, Option(help="Also time the paper's method with such probes; repeatable")
    ] = None,
    model: Annotated[str | None, Option(help="A masked LM's hub name or folder")] = None,
    device: Annotated[str | None, Option(help="cpu, cuda or mps")] = None,
    dtype: Annotated[str | None, Option(help="float32, float16, bfloat16 or int8")] = None,
    lang: Annotated[str | None, Option(help="Language of the texts  [default: en]")] = None,
    threads: Annotated[int | None, Option(min=1, help="[default: torch's]")] = None,
    exact_targets: Annotated[int, Option(min=1, help="Targets for exact validation")] = 20,
    sample: Sample = None,
    data: Data = Path("assets"),
    output: Metrics = None,
) -> None:
    """Time nlp.pipe beside the fill-mask pipeline and exact validation."""
    import torch

    from ..evaluation.benchmark import Job, read_texts
    from ..evaluation.benchmark import benchmark as run
    from ..pipeline.presets import PRESETS

    lines, threads = read_texts(texts, data, sample), threads or torch.get_num_threads()
    shared: dict[str, object] = {"model.name": model, "model.device": device, "model.dtype": dtype}
    settings = {
        name: shared | dict(zip(("preset", "model.dtype"), name.split(":", 1)))
        for name in preset or ("fast", "default")
    }
    for n in neighbours or ():
        name = model or PRESETS["default"].model
        settings[f"probes_{n}"] = shared | {
            "preset": "paper",
            "model.name": name,
            "method.neighbours": n,
        }
    jobs = {name: Job(lines, lang, each, threads) for name, each in settings.items()}
    report({"texts": len(lines), "threads": threads} | run(jobs, exact_targets), output)
