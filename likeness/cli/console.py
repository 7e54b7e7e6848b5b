"""Messages and progress bars, and the options that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from likeness._support.defaults import DeviceName
from likeness._support.progress import reporting_to

DeviceOption = Annotated[DeviceName, typer.Option(help="Where the networks run.")]
CacheOption = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the feature cache here.")]
Lora = Annotated[str | None, typer.Option(metavar="FILE", help="A LoRA that is part of the model.")]
Steps = Annotated[int, typer.Option(help="Sampling steps.")]
Guidance = Annotated[float, typer.Option(help="Guidance scale.")]
Contents = Annotated[list[str] | None, typer.Option("--content", help="A subject to draw. Repeat it for more.")]


def say(message: str, *, result: bool = False) -> None:
    """A message goes to standard error and a result to standard output. Control codes in a name are made visible."""
    stream = sys.stdout if result else sys.stderr
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def show(result: str) -> None:
    for line in result.splitlines():
        say(line, result=True)


@contextmanager
def progress_bars() -> Iterator[None]:
    """Bars on a terminal. Elsewhere, a line as each stage first begins."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    tasks: dict[str, TaskID] = {}

    def advance(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
            if not console.is_terminal:
                say(f"{stage}...")
        bars.update(tasks[stage], completed=done, total=total)

    with bars, reporting_to(advance):
        yield
