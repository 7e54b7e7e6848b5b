"""Times every command, through the command line and the Python API, on small, usual and large inputs.

python benchmarks/commands.py WORK [--sizes small usual large] [--groups case screen study plugin]

The inputs are drawn into the folder WORK, and are kept there for the next run. All of it takes over an hour.
"""

import argparse
import shlex
import shutil
from collections import defaultdict
from pathlib import Path

from inputs import paint, produce
from timing import LIKENESS, calling, timed

from likeness.report.markdown import table

SIZES = {"small": 0.1, "usual": 1, "large": 10}
MODEL = Path(__file__).resolve().parent.parent / "casefiles" / "varnack_v_miniature" / "models" / "miniature"
OPENED = "L.open_model('model', steps=12, guidance=3)"
SAMPLING = "--steps 12 --guidance 3"


def case_inputs(folder, scale):
    sets = {"plaintiff": 1, "defendant/accused": 2, "context/a": 3, "context/b": 4, "context/c": 5}
    paint(folder / "case", sets, round(352 * scale))
    produce(folder / "case/defendant/accused", folder / "production")


def case_jobs(scale):
    """Each job's name, command and call. It runs in the folder of the inputs, and writes under `out`."""
    yield "--help", "--help", None
    yield "doctor", "doctor", None
    yield "case init", "case init out/new", "L.init_case('out/new')"
    yield (
        "case import",
        "case import out/new production/VOL001.dat",
        "L.import_production('out/new', 'production/VOL001.dat')",
    )
    yield "case check", "case check case", "L.check_case('case')"
    yield "case mark", "case mark case --out out/mark.html", "L.mark_case('case', out='out/mark.html')"
    for state in ("cold", "unchanged"):
        yield f"case build, {state}", "case build case --out out/a", "L.build_case('case', out='out/a')"
    yield (
        "case build, features cached",
        "case build case --out out/b --cache-dir out/a/.likeness-cache",
        "L.build_case('case', out='out/b', cache_dir='out/a/.likeness-cache')",
    )
    yield "case verify", "case verify case --report out/a", "L.verify_case('case', report='out/a')"
    yield "sha256sum of the same files", ["sh", "-c", "find case out/a/report -type f -exec sha256sum {} +"], None
    yield (
        "case bundle",
        "case bundle case --report out/a --out out/case.zip",
        "L.bundle_case('case', 'out/case.zip', report='out/a')",
    )
    yield "case diff", "case diff out/a out/b", "L.diff_reports('out/a', 'out/b')"
    if scale <= 1:  # It is a cold build without the PDF.
        yield (
            "case verify --recompute",
            "case verify case --report out/a --recompute",
            "L.recompute_case('case', report='out/a')",
        )


def screen_inputs(folder, scale):
    paint(folder / "library", {f"holder-{painter}": painter for painter in range(4)}, max(10, round(50 * scale)))
    paint(folder / "assets", {f"campaign-{painter}": painter for painter in (3, 11)}, round(100 * scale), 10**5)


def screen_jobs(scale):
    for state in ("cold", "unchanged"):
        yield f"screen, {state}", "screen library assets --out out", "L.screen_assets('library', 'assets', 'out')"


def study_inputs(folder, scale):
    paint(folder / "artists", {f"artist-{painter}": painter for painter in range(4)}, max(20, round(40 * scale)))


def study_jobs(scale):
    yield "study", "study artists --repeats 1 --no-recipe", "L.study_artists('artists', repeats=1, recipe=False)"


def plugin_inputs(folder, scale):
    paint(folder, {"works": 1}, round(20 * scale))
    (folder / "model").symlink_to(MODEL)


def plugin_jobs(scale):
    """The size is that of the works, the training steps, the plug-ins and the images."""
    steps, count, merged = round(30 * scale), round(10 * scale), max(2, round(2 * scale))
    plugin, kept = "L.read_plugin('out/0.safetensors')", f"{SAMPLING} --cache-dir out/cache"
    yield (
        "plugin add",
        f"plugin add model Doe works --training-steps {steps} {kept} --out out/added.safetensors",
        f"L.add_plugin({OPENED}, L.describe_concept('Doe'), 'works', steps={steps}).save('out/added.safetensors')",
    )
    yield (
        "plugin extract",
        f"plugin extract model 'Odile Varnack' --training-steps {steps} {kept} --out out/0.safetensors",
        f"m = {OPENED}; e = L.extract_plugin(m, L.describe_concept('Odile Varnack'), steps={steps}); "
        "L.picture_stages(m, e); e.plugin.save('out/0.safetensors')",
    )
    others = f"m = {OPENED}; [L.extract_plugin(m, L.describe_concept(f'Name {{n}}'), steps=1).plugin"
    yield None, calling(f"{others}.save(f'out/{{n}}.safetensors') for n in range(1, {merged})]"), None
    files = [f"out/{number}.safetensors" for number in range(merged)]
    yield (
        "plugin merge",
        f"plugin merge model {' '.join(files)} --cache-dir out/cache --out out/merged.safetensors",
        f"L.merge_plugins({OPENED}, [*map(L.read_plugin, {files})]).save('out/merged.safetensors')",
    )
    yield (
        "plugin remove",
        f"plugin remove model {' '.join(files)} --out out/reduced",
        f"L.remove_concepts({OPENED}, [*map(L.read_plugin, {files})], 'out/reduced')",
    )
    yield (
        "plugin register",
        "plugin register out/pool out/0.safetensors --holder Doe --price 1",
        f"L.register_plugin('out/pool', '0', {plugin}, holder='Doe', price='1')",
    )
    yield (
        "plugin generate",
        f"plugin generate out/reduced Art --pool out/pool --plugin 0 --count {count} {SAMPLING} --out out/drawn",
        "m = L.open_model('out/reduced', steps=12, guidance=3); "
        f"L.generate_images(m, 'Art', 'out/drawn', pool='out/pool', plugins=['0'], count={count})",
    )
    yield "plugin usage", "plugin usage out/pool", "L.read_usage('out/pool')"
    yield (
        "plugin evaluate",
        f"plugin evaluate model out/0.safetensors --images {max(2, count // 2)} {kept}",
        f"L.evaluate_plugins({OPENED}, [{plugin}], images={max(2, count // 2)})",
    )


GROUPS = {
    "case": (case_inputs, case_jobs),
    "screen": (screen_inputs, screen_jobs),
    "study": (study_inputs, study_jobs),
    "plugin": (plugin_inputs, plugin_jobs),
}


def measure(folder, jobs, way):
    """Each job's name, seconds and gigabytes. A job with no name only prepares for the next."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    for name, command, call in jobs:
        typed = command if isinstance(command, list) else [*LIKENESS, *shlex.split(command)]
        if name is None:
            timed(*typed, cwd=folder)
        elif way == "command" or call:
            yield name, *timed(*(typed if way == "command" else calling(call)), cwd=folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    for option, choices in (("--sizes", SIZES), ("--groups", GROUPS), ("--ways", ("command", "call"))):
        parser.add_argument(option, nargs="+", choices=choices, default=[*choices])
    options = parser.parse_args()
    seconds, peaks = defaultdict(lambda: defaultdict(list)), defaultdict(float)
    for group in options.groups:
        draw, jobs = GROUPS[group]
        for size in options.sizes:
            if not (folder := options.work / f"{group}-{size}").exists():
                draw(folder, SIZES[size])
            for way in options.ways:
                for name, taken, peak in measure(folder, jobs(SIZES[size]), way):
                    print(f"{size}, {way}, {name}: {taken:.2f} s, {peak:.2f} GB", flush=True)
                    seconds[name][size].append(f"{taken:.{1 + (taken < 1)}f}")
                    peaks[name] = max(peaks[name], peak)
    rows = ([name, *(" / ".join(seconds[name][s]) for s in options.sizes), f"{peaks[name]:.1f}"] for name in seconds)
    print(table(["Job", *map(str.capitalize, options.sizes), "Peak GB"], rows))


if __name__ == "__main__":
    main()
