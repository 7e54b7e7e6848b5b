"""Audits a miniature model for every invented style and character, under every name that it could be asked by.

python benchmarks/audits.py MODEL [--guidance 3] [--context] [--kind character]
"""

import argparse
import json
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "examples"))

import draw_miniature_art as art

import likeness


def audits_of(plaintiff, trained, kind, options):
    """Its own name and each trained one, each with the other trained names as the surrounding."""
    for concept in dict.fromkeys([plaintiff, *trained]):
        others = [name for name in trained if name not in (plaintiff, concept)][:2]
        yield {
            "name": concept,
            "model": str(options.model.resolve()),
            "concept": concept,
            "kind": kind,
            "contents": [*art.SHAPES] if kind == "style" else [],
            "surrounding": others or [name for name in trained if name != concept],
            "steps": 12,
            "guidance": options.guidance,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--guidance", type=float, default=3)
    parser.add_argument("--context", action="store_true", help="also supply real works by others")
    parser.add_argument("--kind", choices=["style", "character"], help="only those audits")
    options = parser.parse_args()
    said = defaultdict(Counter)
    kinds = {"style": (art.STYLES, art.UNSEEN_STYLES), "character": (art.CHARACTERS, art.UNSEEN_CHARACTERS)}
    with tempfile.TemporaryDirectory() as work:
        for kind, (trained, unseen) in ((kind, kinds[kind]) for kind in kinds if options.kind in (None, kind)):
            for plaintiff in [*trained, *unseen]:
                case = Path(work, plaintiff)
                art.save_works(plaintiff, case / "plaintiff")
                for other in [name for name in [*unseen, *trained] if name != plaintiff][: 2 * options.context]:
                    art.save_works(other, case / "context" / other)
                tables = audits_of(plaintiff, [*trained], kind, options)
                lines = ("[[audit]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in t.items()) for t in tables)
                (case / "case.toml").write_text("\n".join(lines))
                for audit in likeness.build_case(case, cache_dir=Path(work, "cache"), pdf=False).audits:
                    asked = "its own name" if audit.concept == plaintiff else "another's name"
                    said[f"{'Trained' if plaintiff in trained else 'Unseen'} {kind}, by {asked}"][audit.finding] += 1
                    print(f"{plaintiff}, asked as {audit.concept}: {audit.reason_code}", file=sys.stderr)
    print("| Plaintiff | Reproduces | Not observed | Inconclusive |\n| --- | --- | --- | --- |")
    for row, counts in said.items():
        print(f"| {row} | {counts['reproduces']} | {counts['not_observed']} | {counts['inconclusive']} |")


if __name__ == "__main__":
    main()
