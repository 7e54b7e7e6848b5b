"""Runs the commands and the Python in the README and the manual, each page in a folder of its own.

It does by itself what a page asks the reader to do by hand, with the bundled drawings for evidence.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUNDLED = ROOT / "casefiles" / "bramble_v_thistle"
NOT_RUN = (
    "scripts/",  # CI has run them, or their parts, to get here.
    "source ",
    "dask ",  # They need other machines. The tests run a local cluster.
    "likeness screen library assets --out screening --scheduler",
    'python -c "import lpips',  # It loads a pickle.
)
MAY_EXIT_WITH_1 = "likeness screen"

sys.path.insert(0, str(ROOT / "benchmarks"))
from inputs import produce  # noqa: E402


def copy(folder, sets):
    for target, source in sets.items():
        shutil.copytree(BUNDLED / source, folder / target, dirs_exist_ok=True)


def furnish(folder):
    """The folders that the pages speak of."""
    shutil.copytree(ROOT / "casefiles", folder / "casefiles", ignore=shutil.ignore_patterns("report*", ".likeness-*"))
    shutil.copytree(folder / "casefiles/varnack_v_miniature/models/miniature", folder / "models/suspect")
    copy(folder, {"library": "context", "assets": "defendant", "ARTISTS": "context", "ARTISTS/bramble": "plaintiff"})
    load_file = produce(folder / "assets/thistle", folder / "VOL001")
    (folder / "VOL001/DATA").mkdir()
    load_file.rename(folder / "VOL001/DATA/VOL001.dat")


def fill(case):
    copy(case, {"plaintiff": "plaintiff", "context": "context", "defendant/gizmo": "defendant/gizmo"})


def run(command, folder):
    print(f"$ {command if isinstance(command, str) else command[-1]}", flush=True)
    done = subprocess.run(command, shell=isinstance(command, str), cwd=folder, capture_output=True, text=True)
    if done.returncode > (MAY_EXIT_WITH_1 in command) or "Traceback" in done.stderr:
        sys.exit(done.stdout + done.stderr)


def run_shell(block, folder):
    variables = ""
    for line in block.splitlines():
        if re.match(r"\w+=", line):
            variables += f"{line}; "
        elif not line.startswith(NOT_RUN):
            if "/HASH" in line:  # The reader has built more than once by now.
                case = folder / line.split()[-1]
                shutil.copytree(case / "report", case / "report-history/HASH")
            run(variables + line, folder)
            if started := re.match(r"likeness case init (\S+)", line):
                fill(folder / started[1])


def check_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / (target or page.name)
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8")) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not file.exists() or (anchor and anchor not in anchors):
            sys.exit(f"{page} links to {target}#{anchor}, which does not exist.")


def main():
    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        check_links(page)
        with tempfile.TemporaryDirectory() as name:
            furnish(folder := Path(name))
            for language, block in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8")):
                if language == "sh":
                    run_shell(block, folder)
                else:
                    fill(folder / "my_case")
                    run([sys.executable, "-c", block], folder)
    print("The manual's commands run, and its links lead somewhere.")


if __name__ == "__main__":
    main()
