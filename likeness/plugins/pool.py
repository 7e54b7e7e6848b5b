"""A folder of plug-ins with their holders and prices, and the record of each use. It needs no model."""

import datetime
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from likeness.errors import IntakeError

RECORD = "usage.sqlite"
FORMAT = 1
_LOCK_TIMEOUT_SECONDS = 120
_TABLES = (
    "CREATE TABLE terms (part TEXT PRIMARY KEY, concept TEXT NOT NULL, holder TEXT NOT NULL, price TEXT NOT NULL)",
    """CREATE TABLE uses (time TEXT NOT NULL, user TEXT, model TEXT NOT NULL, prompt TEXT NOT NULL,
        seed INTEGER NOT NULL, image TEXT NOT NULL, part TEXT NOT NULL, concept TEXT NOT NULL,
        holder TEXT NOT NULL, price TEXT NOT NULL)""",
)


@dataclass(frozen=True)
class Use:
    """One image that was drawn. `model` and `image` are hashes."""

    user: str | None
    model: str
    prompt: str
    seed: int
    image: str


@dataclass(frozen=True)
class Reward:
    holder: str
    concepts: list[str]
    uses: int
    amount: Decimal


def parse_price(price: Decimal | str | int) -> Decimal:
    try:
        amount = Decimal(str(price))
        if amount.is_finite() and 0 <= amount < 10**9 and amount == round(amount, 9):
            return amount
    except InvalidOperation:
        pass
    raise IntakeError(f"The price {price} is not an amount. Write it with a point and no currency, such as 0.05.")


class Pool:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)

    def file(self, name: str) -> Path:
        files = {file.stem: file for file in sorted(self.folder.glob("*.safetensors"))}
        if name not in files:
            raise IntakeError(
                f"The pool {self.folder} has no plug-in named {name} (it has: {', '.join(files) or 'none'}). "
                "Add it with `likeness plugin register`."
            )
        return files[name]

    def set_terms(self, part: str, concept: str, holder: str, price: Decimal) -> None:
        """New terms apply to later uses. Earlier ones keep those that they were made under."""
        with self._transaction(create=True) as database:
            database.execute("INSERT OR REPLACE INTO terms VALUES (?, ?, ?, ?)", (part, concept, holder, f"{price:f}"))

    def priced(self) -> set[str]:
        with self._transaction(create=True) as database:
            return {part for (part,) in database.execute("SELECT part FROM terms")}

    def record(self, use: Use, parts: Sequence[str], time: datetime.datetime) -> None:
        """A row for each concept in the image, all or none."""
        with self._transaction() as database:
            database.executemany(
                "INSERT INTO uses SELECT ?, ?, ?, ?, ?, ?, part, concept, holder, price FROM terms WHERE part = ?",
                [(time.isoformat(), use.user, use.model, use.prompt, use.seed, use.image, part) for part in parts],
            )

    def rewards(self) -> list[Reward]:
        """Summed here, since SQLite would add the prices as floats."""
        earned = defaultdict(list)
        with self._transaction() as database:
            rows = database.execute("SELECT holder, concept, price, count(*) FROM uses GROUP BY holder, concept, price")
            for holder, concept, price, count in rows:
                earned[holder].append((concept, count, count * Decimal(price)))
        columns = {holder: zip(*groups, strict=True) for holder, groups in sorted(earned.items())}
        return [
            Reward(holder, sorted(set(concepts)), sum(counts), sum(amounts, Decimal()))
            for holder, (concepts, counts, amounts) in columns.items()
        ]

    @contextmanager
    def _transaction(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        file = self.folder / RECORD
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not file.is_file():
            raise IntakeError(f"{self.folder} is not a pool. Start one with `likeness plugin register`.")
        try:
            with (
                closing(sqlite3.connect(file, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)) as database,
                database,
            ):
                database.execute("BEGIN IMMEDIATE")  # Writers queue here, and so never fail halfway for a lock.
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise IntakeError(f"{file} was written by a later release. Upgrade likeness.")
                for statement in () if version else (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
                    database.execute(statement)
                yield database
        except sqlite3.Error as error:
            raise IntakeError(f"{file} cannot be used ({error}). Check the disk, or restore the file.") from error


def read_usage(pool: str | Path) -> list[Reward]:
    """Total what each holder has earned from a pool's recorded uses.

    Args:
        pool: The pool's folder.

    Returns:
        For each holder whose plug-ins were used, in order of name: the concepts, the number of uses and the amount.

    Raises:
        IntakeError: The folder is not a pool, or its record is damaged or from a later release.
    """
    return Pool(pool).rewards()
