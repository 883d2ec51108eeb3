"""Tables for a notebook. Every cell is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

_LONGEST_CELL = 200


def _cell(tag: str, text: str | None, is_number: bool) -> str:
    if text is not None and len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + "…"
    # Jupyter reads text between dollar signs as mathematics, unless its class says otherwise.
    content = "<i>NULL</i>" if text is None else escape(text)
    side = "right" if is_number else "left"
    return (
        f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:{side}">{content}</{tag}>'
    )


def table(
    headings: Sequence[Sequence[str]],
    rows: Iterable[Sequence[str | None]],
    numeric: Sequence[bool],
) -> str:
    def lines(tag: str, cells: Iterable[Sequence[str | None]]) -> str:
        return "".join(
            f"<tr>{''.join(_cell(tag, *pair) for pair in zip(line, numeric, strict=True))}</tr>"
            for line in cells
        )

    return (
        f"<table><thead>{lines('th', headings)}</thead><tbody>{lines('td', rows)}</tbody></table>"
    )


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>' for text in texts)
