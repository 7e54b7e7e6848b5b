"""Turns a folder of artworks into a reproducible report on resemblance and copying.

The names listed in `__all__` are the public API. Each is imported on first use, so that checking and verifying a
case never load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from likeness.garbage import collecting_rarely

if TYPE_CHECKING:
    from likeness.build import build_case as build_case
    from likeness.comparison import diff_reports as diff_reports
    from likeness.errors import IntakeError as IntakeError
    from likeness.errors import LikenessError as LikenessError
    from likeness.errors import LikenessWarning as LikenessWarning
    from likeness.errors import SetupError as SetupError
    from likeness.findings.basis import Finding as Finding
    from likeness.findings.record import Findings as Findings
    from likeness.findings.record import read_findings as read_findings
    from likeness.intake.bundle import bundle_case as bundle_case
    from likeness.intake.case import check_case as check_case
    from likeness.intake.integrity import Verification as Verification
    from likeness.intake.integrity import verify_case as verify_case
    from likeness.intake.production import import_production as import_production
    from likeness.intake.scaffold import init_case as init_case
    from likeness.intake.settings import Concept as Concept
    from likeness.intake.settings import describe_concept as describe_concept
    from likeness.plugins.addition import add_plugin as add_plugin
    from likeness.plugins.evaluation import evaluate_plugins as evaluate_plugins
    from likeness.plugins.extraction import extract_plugin as extract_plugin
    from likeness.plugins.licensing import generate_images as generate_images
    from likeness.plugins.merging import merge_error as merge_error
    from likeness.plugins.merging import merge_plugins as merge_plugins
    from likeness.plugins.model import Model as Model
    from likeness.plugins.model import open_model as open_model
    from likeness.plugins.plugin import Plugin as Plugin
    from likeness.plugins.plugin import read_plugin as read_plugin
    from likeness.plugins.pool import read_usage as read_usage
    from likeness.plugins.registering import register_plugin as register_plugin
    from likeness.plugins.removal import remove_concepts as remove_concepts
    from likeness.plugins.sheets import picture_stages as picture_stages
    from likeness.progress import reporting_to as reporting_to
    from likeness.recompute import recompute_case as recompute_case
    from likeness.report.marking import mark_case as mark_case
    from likeness.screening.record import Screening as Screening
    from likeness.screening.run import screen_assets as screen_assets
    from likeness.study.run import study_artists as study_artists
else:
    _HOMES = {
        "build": ["build_case"],
        "comparison": ["diff_reports"],
        "errors": ["IntakeError", "LikenessError", "LikenessWarning", "SetupError"],
        "findings.basis": ["Finding"],
        "findings.record": ["Findings", "read_findings"],
        "intake.bundle": ["bundle_case"],
        "intake.case": ["check_case"],
        "intake.integrity": ["Verification", "verify_case"],
        "intake.production": ["import_production"],
        "intake.scaffold": ["init_case"],
        "intake.settings": ["Concept", "describe_concept"],
        "plugins.addition": ["add_plugin"],
        "plugins.evaluation": ["evaluate_plugins"],
        "plugins.extraction": ["extract_plugin"],
        "plugins.licensing": ["generate_images"],
        "plugins.merging": ["merge_error", "merge_plugins"],
        "plugins.model": ["Model", "open_model"],
        "plugins.plugin": ["Plugin", "read_plugin"],
        "plugins.pool": ["read_usage"],
        "plugins.sheets": ["picture_stages"],
        "plugins.registering": ["register_plugin"],
        "plugins.removal": ["remove_concepts"],
        "progress": ["reporting_to"],
        "recompute": ["recompute_case"],
        "report.marking": ["mark_case"],
        "screening.record": ["Screening"],
        "screening.run": ["screen_assets"],
        "study.run": ["study_artists"],
    }
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                with collecting_rarely(), import_module("likeness.software").needing_extra("audit"):
                    return getattr(import_module(f"likeness.{home}"), name)
        raise AttributeError(f"module 'likeness' has no attribute {name!r}")
