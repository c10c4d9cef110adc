"""Writing Markdown that Python-Markdown and GitHub read alike."""

import re
from collections.abc import Collection, Iterable, Sequence

from rulec.words import Line

_LIST = re.compile(r"[-*+] |\d+\. ")


def anchor(id: str) -> str:
    """The two readers make different ids of a heading, so whatever is linked to gets one of its own."""
    return f'<a id="{id}"></a>'


def page(blocks: Iterable[str]) -> str:
    """A comment parts two lists in a row, which would otherwise be read as one."""
    parts: list[str] = []
    for block in filter(None, blocks):
        if parts and _LIST.match(block) and _LIST.match(parts[-1].rpartition("\n\n")[2]):
            parts.append("<!-- -->")
        parts.append(block)
    return "\n\n".join(parts) + "\n"


def without_idle_anchors(markdown: str, linked: Collection[str]) -> str:
    markdown = re.sub(
        r'<a id="([-\w]+)"></a>', lambda match: match[0] if match[1] in linked else "", markdown
    )
    return markdown.replace("\n\n\n\n", "\n\n", 1)


def _list(lines: Iterable[Line], numbered: bool, indent: str) -> Iterable[str]:
    for number, line in enumerate(lines, 1):
        # With three digits, GitHub would want the items below indented further than Python-Markdown does.
        yield f"{indent}{f'{min(number, 99)}.' if numbered else '-'} {line.text}"
        yield from _list(line.items, False, indent + "    ")


def bullets(lines: Iterable[Line]) -> str:
    return "\n".join(_list(lines, False, ""))


def numbered(lines: Sequence[Line]) -> str:
    return "\n".join(_list(lines, True, "")) if len(lines) != 1 else paragraph(lines[0])


def paragraph(line: Line) -> str:
    return f"{line.text}\n\n{bullets(line.items)}" if line.items else line.text


def quote(block: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in block.split("\n"))


def table(head: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> str:
    ruler = ["--:" if column in right else "---" for column in range(len(head))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ruler, *rows])
