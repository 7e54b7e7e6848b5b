"""Times a cold build of one case beside the bare cost of embedding it, and beside the published recipe.

python benchmarks/speed.py CASE
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from timing import LIKENESS, bare, timed

import likeness
from likeness.records.codes import Role
from likeness.report.markdown import table

REPEATS = 3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("--no-recipe", action="store_true", help="skip the recipe, which takes ten minutes or more")
    options = parser.parse_args()
    case, rounds = options.case, []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as out:
            built, peak = timed(*LIKENESS, "case", "build", case, "--out", out)
            findings = likeness.read_findings(Path(out, "report", "findings.json"))
        rounds.append((built, *bare(*(case / role for role in Role), *["--characters"] * bool(findings.characters))))
    validation = findings.validation
    jobs = ["A cold build, with the PDF", "Decoding and embedding alone", "The same, with its imports and loading"]
    seconds = dict(zip(jobs, map(statistics.median, zip(*rounds, strict=True)), strict=True))

    # Only now, so that this process's memory is not counted in its children's.
    from likeness.features.device import choose_device
    from likeness.study.recipe import train_recipe

    print(f"{choose_device()}, {choose_device().precision}, {os.cpu_count()} cores, {peak:.1f} GB at the peak")
    print(f"likeness: accuracy {validation.accuracy:.1%}" if validation else "likeness: not validated")
    if not options.no_recipe:
        recipe = train_recipe([works.works for works in likeness.check_case(case).sets], seed=0)
        print(f"recipe: accuracy {recipe.accuracy:.1%}")
        seconds["The recipe's training"] = recipe.seconds_without_validation
        seconds["The same, with its validation after each epoch"] = recipe.seconds
    rows = ([job, f"{taken:.1f}", f"{seconds[jobs[0]] / taken:.2f}"] for job, taken in seconds.items())
    print(table(["Job", "Seconds", "The build's time over it"], rows))


if __name__ == "__main__":
    main()
