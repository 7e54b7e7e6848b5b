"""`likeness case`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import likeness
from likeness.cli.console import CacheOption, DeviceOption, progress_bars, say, show

if TYPE_CHECKING:
    from likeness.evidence.exhibits.designation_columns import TableSummary
    from likeness.records.evidence import Input

app = typer.Typer(
    help="Take a case from its evidence to a report that can be filed.", no_args_is_help=True, rich_markup_mode=None
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The case folder.")]
Report = Annotated[Path | None, typer.Option(metavar="DIR", help="The report, if it is not in the case.")]


@app.command()
def init(
    folder: Folder,
    character: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A character that the plaintiff asserts. Repeat it for more."),
    ] = None,
) -> None:
    """Start a case folder, with a commented case.toml."""
    likeness.init_case(folder, characters=character or ())
    say(f"Started {folder}. Its images and films go here:")
    say("  plaintiff/        the protected works")
    say("  defendant/NAME/   each accused set")
    say("  context/NAME/     works that are not accused, above all the plaintiff's own school and forerunners")
    if character:
        folders = " Each character has a folder of its own in plaintiff/." * (len(character) > 1)
        say(f"A character needs five or more of the plaintiff's pictures, and no context.{folders}")
    else:
        say("Aim for three context sets and 15 or more works in every set.")
    say("Then run `likeness case check`.")


@app.command("import")
def import_(
    folder: Folder,
    dat: Annotated[Path, typer.Argument(metavar="DAT", help="The production's DAT load file.")],
    into: Annotated[str | None, typer.Option(metavar="SET", help="Such as defendant/acme, or plaintiff.")] = None,
    opt: Annotated[Path | None, typer.Option(metavar="FILE", help="The OPT, if it is not found by itself.")] = None,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="The folder that was produced.")] = None,
    dates: Annotated[Literal["mdy", "dmy"] | None, typer.Option(help="The order in a date such as 03/04/2020.")] = None,
    encoding: Annotated[str, typer.Option(help="Of the load files, such as cp1252 or utf-16.")] = "utf-8",
    opt_encoding: Annotated[str | None, typer.Option(help="Of the OPT, where it differs.")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING=MEANING",
            help="What a column of the DAT holds: bates, native, hash, title, author, date, custodian, designation, "
            "public, notes or ignore. Repeat it for more.",
        ),
    ] = None,
    analyse_pages: Annotated[
        bool, typer.Option("--analyse-pages", help="Analyse the pages of a native artwork that cannot be read.")
    ] = False,
) -> None:
    """Copy a production into the case, after checking its hashes."""
    pairs = [given.rpartition("=") for given in column or ()]
    if not all(heading for heading, _, _ in pairs):
        raise typer.BadParameter("Write HEADING=MEANING, such as FILEPATH=native.", param_hint="--column")
    with progress_bars():
        done = likeness.import_production(
            folder,
            dat,
            into=into,
            opt=opt,
            root=root,
            dates=dates,
            encoding=encoding,
            opt_encoding=opt_encoding,
            columns={heading: meaning.strip().lower() for heading, _, meaning in pairs},
            analyse_pages=analyse_pages,
        )
    for path in done.not_analysed:
        say(f"not analysed: {path} cannot be read, and its pages may be slip sheets. Ask for it as an image or a PDF.")
    for bates in done.emails_not_checked:
        say(f"hash not checked: {bates} is an email, which review platforms hash by its fields and not by its bytes.")
    for file in done.not_named:
        say(f"not imported, since no load file names it: {file}")
    for path in done.nearly_blank:
        say(f"nearly blank: {path}. If it is a slip sheet, list it under [[exclude]] in case.toml.")
    say(f"Documents imported: {done.documents}. Files: {done.files}, listed in {done.exhibit_list}.")
    say(f"The produced hash matched for {done.hashes_checked}. The others have none, or one that cannot be checked.")
    _describe_table(done.table)


@app.command()
def mark(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the page here, outside the case.")] = None,
) -> None:
    """Write a page on which to outline and label parts of the pictures."""
    with progress_bars():
        page = likeness.mark_case(folder, out=out)
    say(f"Open this page in a browser. When you have saved marks.json from it, move that file into {folder}.")
    show(page.resolve().as_uri())


@app.command()
def check(folder: Folder) -> None:
    """Read and hash every file, and list every problem. Loads no model."""
    with progress_bars():
        case = likeness.check_case(folder)
    for works in case.sets:
        say(f"{works.role:<10} {len(works.works):>6}  {works.name}")
    for one in case.characters:
        say(f"{'character':<10} {len(one.works):>6}  {one.name}, marked in {len(one.marked)}")
    _name_passed_over(case.inputs)
    if "context" not in (roles := {works.role for works in case.sets}) and "defendant" in roles:
        say("There is no context. A firm finding on manner needs works by others, in folders under context/.")
    for table in case.papers.tables:
        _describe_table(table)
    say(f"Designated: {sum(bool(item.designation) for item in case.inputs)} of {len(case.inputs)} files.")
    say(f"No problems in {len(case.inputs)} files.")


@app.command()
def build(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write here, leaving the case untouched.")] = None,
    pdf: Annotated[bool, typer.Option(help="Without the PDF, only the record and the tables are written.")] = True,
    public: Annotated[bool, typer.Option("--public", help="Also write an edition with no designated exhibit.")] = False,
    cache_dir: CacheOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Analyse the case and write its report."""
    advice: list[str] = []
    with progress_bars():
        findings = likeness.build_case(
            folder, out=out, cache_dir=cache_dir, device=device, pdf=pdf, public=public, advise=advice.append
        )
    _name_passed_over(findings.inputs)
    for character in findings.characters:
        for one in character.sets:
            count = "" if one.appearances is None else f"; found in {one.appearances} of {one.pictures} images"
            say(f"{character.name} in {one.name}: {one.finding.replace('_', ' ')}{count}.")
            if one.finding == "inconclusive":
                say(f"  {one.reason}")
    for defendant in findings.defendants:
        copies = len({match.accused for match in findings.matches_of(defendant) if match.corresponds})
        of_manner = defendant.standing or not findings.characters
        outcome = f"{'in manner, ' * bool(findings.characters)}{defendant.finding.replace('_', ' ')}; " * bool(
            of_manner
        )
        say(f"{defendant.name}: {outcome}{copies} of {len(defendant.images)} images correspond to a plaintiff's work.")
        if of_manner and defendant.finding == "inconclusive":
            say(f"  {defendant.reason}")
    for audit in findings.audits:
        say(f"audit {audit.name}: {audit.finding.replace('_', ' ')}. {audit.account}")
    for sentence in advice:
        say(sentence)
    if findings.overrides:
        say(f"The case's own templates changed the report's wording or style: {', '.join(findings.overrides)}.")
    if findings.missing:
        say(f"The report is a draft until case.toml gives: {', '.join(findings.missing)}.")
    name, root = "report.pdf" if pdf else "findings.json", out or folder
    say(f"Report: {root / 'report' / name}")
    if volumes := sorted((root / "report").glob("volumes/*")):
        say(f"It is over {findings.caption.volume_mb:g} MB. Its {len(volumes)} volumes: {volumes[0].parent}")
    if public:
        say(f"Public edition: {root / 'report-public' / name}. Read it before you file it.")


@app.command()
def verify(
    folder: Folder,
    report: Report = None,
    recompute: Annotated[bool, typer.Option("--recompute", help="Also compute the figures again, uncached.")] = False,
    device: DeviceOption = "auto",
) -> None:
    """Check the inputs and the report against their hashes."""
    with progress_bars():
        if recompute:
            verification = likeness.recompute_case(folder, report=report, device=device)
        else:
            verification = likeness.verify_case(folder, report=report)
    for difference in verification.differences:
        say(str(difference))
    if not verification.ok:
        say("Verification failed.")
        raise typer.Exit(1)
    say(f"All {verification.files} files match their hashes{', and the figures were reproduced' * recompute}.")
    say(f"SHA-256 of SHA256SUMS: {verification.sums_sha256}")


@app.command()
def bundle(
    folder: Folder,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, DIR.zip beside the case.")] = None,
    report: Report = None,
) -> None:
    """Pack the evidence and the report as a BagIt archive, for the other side's expert."""
    with progress_bars():
        archive = likeness.bundle_case(folder, out or f"{folder.resolve()}.zip", report=report)
    say(f"Bundle: {archive}. It holds every exhibit, the designated ones too.")


@app.command()
def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A report's folder, its findings.json, or a case.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Likewise.")],
) -> None:
    """Say what changed between two reports, and which inputs and settings changed."""
    changes = likeness.diff_reports(old, new)
    for heading, lines in (("Inputs", changes.inputs), ("Settings", changes.settings), ("Results", changes.results)):
        for line in (f"{heading}:{' no change' * (not lines)}", *(f"  {line}" for line in lines)):
            say(line, result=True)


def _describe_table(table: TableSummary) -> None:
    sources = f", from: {', '.join(table.designating_columns)}" if table.designating_columns else ""
    say(f"{table.table} designates {table.designated} file{'s' * (table.designated != 1)}{sources}.")
    say(f"  Columns ignored: {', '.join(table.ignored_columns) or 'none'}.")


def _name_passed_over(inputs: list[Input]) -> None:
    for item in inputs:
        if item.passed_over:
            say(f"not analysed: {item.path}: {item.reason}")
