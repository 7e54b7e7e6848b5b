"""Turns a folder of artworks into a reproducible report on resemblance and copying.

The names listed in `__all__` are the public API. Each is imported on first use, so that checking and verifying a
case never load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from likeness._support.progress import reporting_to as reporting_to
    from likeness.custody.bundle import bundle_case as bundle_case
    from likeness.custody.verification import Verification as Verification
    from likeness.custody.verification import verify_case as verify_case
    from likeness.diffusion.model import Model as Model
    from likeness.diffusion.model import open_model as open_model
    from likeness.errors import IntakeError as IntakeError
    from likeness.errors import LikenessError as LikenessError
    from likeness.errors import LikenessWarning as LikenessWarning
    from likeness.errors import SetupError as SetupError
    from likeness.evidence.productions.importer import import_production as import_production
    from likeness.evidence.settings import Concept as Concept
    from likeness.evidence.settings import describe_concept as describe_concept
    from likeness.plugins.addition import add_plugin as add_plugin
    from likeness.plugins.evaluation import evaluate_plugins as evaluate_plugins
    from likeness.plugins.extraction import extract_plugin as extract_plugin
    from likeness.plugins.licensing import generate_images as generate_images
    from likeness.plugins.merging import merge_error as merge_error
    from likeness.plugins.merging import merge_plugins as merge_plugins
    from likeness.plugins.plugin import Plugin as Plugin
    from likeness.plugins.plugin import read_plugin as read_plugin
    from likeness.plugins.pool import read_usage as read_usage
    from likeness.plugins.registering import register_plugin as register_plugin
    from likeness.plugins.removal import remove_concepts as remove_concepts
    from likeness.plugins.sheets import picture_stages as picture_stages
    from likeness.records.codes import Finding as Finding
    from likeness.records.findings import Findings as Findings
    from likeness.records.findings import read_findings as read_findings
    from likeness.records.screening import Screening as Screening
    from likeness.workflows.build import build_case as build_case
    from likeness.workflows.check import check_case as check_case
    from likeness.workflows.diff import diff_reports as diff_reports
    from likeness.workflows.init import init_case as init_case
    from likeness.workflows.mark import mark_case as mark_case
    from likeness.workflows.recompute import recompute_case as recompute_case
    from likeness.workflows.screen import screen_assets as screen_assets
    from likeness.workflows.study import study_artists as study_artists
    from likeness.workflows.study import study_characters as study_characters
else:
    _HOMES = {
        "_support.progress": ["reporting_to"],
        "custody.bundle": ["bundle_case"],
        "custody.verification": ["Verification", "verify_case"],
        "diffusion.model": ["Model", "open_model"],
        "errors": ["IntakeError", "LikenessError", "LikenessWarning", "SetupError"],
        "evidence.productions.importer": ["import_production"],
        "evidence.settings": ["Concept", "describe_concept"],
        "plugins.addition": ["add_plugin"],
        "plugins.evaluation": ["evaluate_plugins"],
        "plugins.extraction": ["extract_plugin"],
        "plugins.licensing": ["generate_images"],
        "plugins.merging": ["merge_error", "merge_plugins"],
        "plugins.plugin": ["Plugin", "read_plugin"],
        "plugins.pool": ["read_usage"],
        "plugins.registering": ["register_plugin"],
        "plugins.removal": ["remove_concepts"],
        "plugins.sheets": ["picture_stages"],
        "records.codes": ["Finding"],
        "records.findings": ["Findings", "read_findings"],
        "records.screening": ["Screening"],
        "workflows.build": ["build_case"],
        "workflows.check": ["check_case"],
        "workflows.diff": ["diff_reports"],
        "workflows.init": ["init_case"],
        "workflows.mark": ["mark_case"],
        "workflows.recompute": ["recompute_case"],
        "workflows.screen": ["screen_assets"],
        "workflows.study": ["study_artists", "study_characters"],
    }
    __all__ = sorted(name for names in _HOMES.values() for name in names)

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                with import_module("likeness._support.software").needing_extra("audit"):
                    return getattr(import_module(f"likeness.{home}"), name)
        raise AttributeError(f"module 'likeness' has no attribute {name!r}")
