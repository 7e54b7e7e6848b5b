"""`likeness doctor`."""

import typer

from likeness.cli.console import DeviceOption, say


def doctor(device: DeviceOption = "auto") -> None:
    """Check the installation, the device and the weights, and run a known-answer test."""
    from likeness.workflows.doctor import diagnose

    healthy = True
    for diagnosis in diagnose(device):
        say(f"{'ok' if diagnosis.ok else 'FAILED':<7}{diagnosis.subject}: {diagnosis.detail}", result=True)
        healthy &= diagnosis.ok
    raise typer.Exit(0 if healthy else 1)
