"""The `likeness` command. Each command imports its work late, so that `--help` answers at once."""

import gc
import sys
import warnings

import typer

from likeness.cli import case, doctor, plugin, screen, study
from likeness.cli.console import say
from likeness.cli.runtime import tune_process
from likeness.errors import LikenessError

app = typer.Typer(
    help="Turn a folder of artworks into a reproducible report on resemblance and copying.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(case.app, name="case")
app.add_typer(plugin.app, name="plugin")
app.command()(screen.screen)
app.command()(study.study)
app.command()(doctor.doctor)


def main() -> None:
    """Exit status: 0 done, 1 verification failed or a screening is open, 2 the input or the call is wrong."""
    tune_process()
    warnings.showwarning = lambda message, *_: say(f"warning: {message}")
    try:
        app(prog_name="likeness")
    except LikenessError as error:
        for problem in error.problems:
            say(f"error: {problem}")
        if len(error.problems) > 1:
            say(f"{len(error.problems)} problems.")
        sys.exit(2)
    except OSError as error:
        say(f"error: {error.filename or 'The disk'}: {error.strerror or error}. Check its space and permissions.")
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python spends a second or two at exit, searching the libraries for garbage.
