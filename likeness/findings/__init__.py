"""The record of a build: every figure that the report prints, stored as `findings.json`."""
