"""Checks the files of a production against the hashes in its load file."""

import hashlib
import re

from likeness._support.parallel import each
from likeness.evidence.productions.volume import Item

_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 96: "sha384", 128: "sha512"}


def check_hashes(items: list[Item]) -> list[str]:
    """A hash is the native file's. With no native it cannot be checked, unless the hashes prove to be the pages'."""

    def check(item: Item) -> None:
        if (file := item.native or next(iter(item.pages), None)) and (algorithm := _algorithm(item.digest)):
            with file.open("rb") as stream:
                item.matched = file if hashlib.file_digest(stream, algorithm).hexdigest() == item.digest else None

    def problem(item: Item) -> str:
        bates, given, file = item.document.bates, item.document.hash, item.native or next(iter(item.pages))
        if _algorithm(item.digest):
            return f"{bates}: {file} does not have the produced hash {given}. It has changed; ask for it again."
        return f"{bates}: the produced hash {given} is not an MD5 or SHA hash in hexadecimal. Ask for one that is."

    each(check, items, "Checking the produced hashes")
    of_pages = any(item.matched and not item.native for item in items)
    return [
        problem(item)
        for item in items
        if item.digest and not (item.matched or item.is_email) and (item.native or (of_pages and len(item.pages) == 1))
    ]


def _algorithm(digest: str | None) -> str | None:
    return _ALGORITHMS.get(len(digest)) if digest and re.fullmatch("[0-9a-f]+", digest) else None
