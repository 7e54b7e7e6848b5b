"""Turns a record's codes and numbers into sentences.

A file that is not analysed is worded in `evidence/not_analysed.py`, since `case check` needs those sentences too.
"""

from likeness.records.findings import Findings
from likeness.report.wording.audits import worded_audit
from likeness.report.wording.characters import worded_character
from likeness.report.wording.error_rates import worded_error_rates
from likeness.report.wording.findings import VALIDATION_NEEDS, worded_defendant
from likeness.report.wording.inputs import worded_input
from likeness.report.wording.settings import StatedSettings


def worded(findings: Findings) -> Findings:
    """The record, with every field that is marked `WORDED` written afresh."""
    stated = StatedSettings(findings.method)
    return findings.model_copy(
        update={
            "inputs": [*map(worded_input, findings.inputs)],
            "validation_reason": None if findings.validation else stated.fill(VALIDATION_NEEDS),
            "defendants": [worded_defendant(defendant, stated) for defendant in findings.defendants],
            "characters": [worded_character(character, stated) for character in findings.characters],
            "audits": [worded_audit(audit, stated) for audit in findings.audits],
            "error_rates": findings.error_rates and worded_error_rates(findings.error_rates),
        }
    )
