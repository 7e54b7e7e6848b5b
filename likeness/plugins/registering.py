"""Adds a plug-in to a pool, with its holder and its price. It needs no model."""

from decimal import Decimal
from pathlib import Path

from likeness.errors import IntakeError
from likeness.plugins.plugin import Part, Plugin, read_plugin
from likeness.plugins.pool import Pool, parse_price


def register_plugin(
    pool: str | Path, name: str, plugin: Plugin, *, holder: str | None = None, price: Decimal | str | int | None = None
) -> None:
    """Put a plug-in in a pool, or change the terms of one that is there.

    Args:
        pool: The pool's folder. It is created if it does not exist.
        name: The name by which `generate_images` asks for the plug-in.
        plugin: The plug-in. A merged one takes the terms of its parts, which must be registered first.
        holder: Who is paid for each use. Not given for a merged plug-in.
        price: The price of each image, such as `"0.05"`. Not given for a merged plug-in.

    Returns:
        None. The plug-in's file and its terms are written to the pool.

    Raises:
        IntakeError: The name is invalid or another plug-in's, or the terms are missing, invalid or not allowed.
    """
    ledger, (part, *others) = Pool(pool), plugin.card.parts
    file = ledger.folder / f"{name}.safetensors"
    if file.stem != name:
        raise IntakeError(f"{name} cannot name a plug-in. Use a name with no slash.")
    if file.exists() and read_plugin(file).sha256 != plugin.sha256:
        raise IntakeError(f"{file} is another plug-in. Register this one under another name.")
    if others:
        if holder is not None or price is not None:
            raise IntakeError("A merged plug-in pays the holder of each of its parts. Give no holder or price.")
        require_terms(ledger, plugin.card.parts)
    elif price is None or not (holder := " ".join((holder or "").split())):
        raise IntakeError(f"The plug-in for {plugin.title} has no terms. Give its holder and its price.")
    else:
        ledger.set_terms(part.id, part.concept.concept, holder, parse_price(price))
    if not file.exists():
        plugin.save(file)


def require_terms(ledger: Pool, parts: list[Part]) -> None:
    priced = ledger.priced()
    if unpriced := [part.concept.concept for part in parts if part.id not in priced]:
        raise IntakeError(
            f"The pool {ledger.folder} has no holder or price for {', '.join(unpriced)}. "
            "Register each concept's own plug-in with `likeness plugin register`."
        )
