"""The pictures that a rulebook's pages show."""

import re
from collections.abc import Iterable
from posixpath import normpath
from urllib.parse import unquote

# `prose.safe` has quoted every address, and left no other `](` or `]: `.
_PICTURE = re.compile(
    r"\](?:\(|: )([^\s():?#]+\.(?:avif|bmp|gif|jpe?g|png|svg|webp))(?![^\s)?#])", re.IGNORECASE
)


def picture_names(pages: Iterable[str]) -> list[str]:
    """The path of each picture that is not on the web."""
    return sorted({normpath(unquote(address)) for page in pages for address in _PICTURE.findall(page)})
