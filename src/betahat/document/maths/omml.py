"""Maths as Office Math Markup, the form in which Word keeps equations that can be edited."""

from collections.abc import Sequence
from html import escape

from betahat.document.maths.tree import (
    MINUS,
    Fenced,
    Marked,
    Math,
    Matrix,
    Node,
    Number,
    Ratio,
    Script,
    Symbol,
    Words,
    nesting,
    role,
    typeset,
)

_ACCENTS = {"hat": "\u0302", "bar": "\u0305", "tilde": "\u0303"}
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
_NOTHING = Words("\u200b")  # an empty slot shows as a dotted box in Word and as an error in LibreOffice
_OPERATORS = ("binary", "relation")


def equation(math: Math) -> str:
    """One `m:oMath` element."""
    return f"<m:oMath>{_element(math)}</m:oMath>"


def _sequence(items: Sequence[Node]) -> str:
    """Word's sums hold their summand, and its brackets their content."""
    parts, n = [], 0
    while n < len(items):
        item, end = items[n], n + 1
        if role(item) == "large":
            end = _term_end(items, n + 1)
            parts.append(_large(item, Math(tuple(items[n + 1 : end]))))
        elif paired := _paired(items, n):
            item, end = paired
            parts.append(_element(item))
        else:
            lacks_left = role(item) in _OPERATORS and (n == 0 or role(items[n - 1]) in _OPERATORS)
            parts.append(_element(_NOTHING) * lacks_left + _element(item))
        n = end
    return "".join(parts)


def _term_end(items: Sequence[Node], start: int) -> int:
    depth = 0
    for n in range(start, len(items)):
        depth += nesting(items[n])
        ends = role(items[n]) in ("relation", "comma") or items[n] in (
            Symbol("+", "binary"),
            Symbol("−", "binary"),
        )
        if depth < 0 or (ends and not depth):
            return n
    return len(items)


def _paired(items: Sequence[Node], start: int) -> tuple[Node, int] | None:
    """The bracketed group that opens at `start`, with any scripts of its closing bracket, and its end."""
    opening, depth = items[start], 0
    if not isinstance(opening, Symbol) or opening.role != "open":
        return None
    for n in range(start, len(items)):
        last = items[n]
        depth += nesting(last)
        closing = last.base if isinstance(last, Script) else last
        if not depth and isinstance(closing, Symbol):
            group = Fenced(opening.text, Math(tuple(items[start + 1 : n])), closing.text)
            return (Script(group, last.below, last.above) if isinstance(last, Script) else group), n + 1
    return None


def _element(node: Node) -> str:
    match node:
        case Symbol():
            return _symbol(node)
        case Number(text):
            printed = typeset(node)
            if "," in text and printed.items == (MINUS, Number(text[1:])):
                return _run("−" + text[1:], "<m:nor/>")
            if printed.items != (node,):
                return _element(printed)
            # As an operator, a decimal comma would get a space after it.
            return _run(text, "<m:nor/>" if "," in text or " " in text else "")
        case Words(text):
            # LibreOffice wraps text in straight quotes: one inside, or a last backslash, ruins the formula.
            return _run(text.replace('"', "”") + _NOTHING.text * text.endswith("\\"), "<m:nor/>")
        case Math(items):
            return _sequence(items) or _element(_NOTHING)
        case Script(base, below, above):
            tag = "sSub" if above is None else "sSup" if below is None else "sSubSup"
            return f"<m:{tag}>{_slot('e', base)}{_slot('sub', below)}{_slot('sup', above)}</m:{tag}>"
        case Ratio(top, bottom):
            return f"<m:f>{_slot('num', top)}{_slot('den', bottom)}</m:f>"
        case Marked("sqrt", body):
            return f'<m:rad><m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>{_slot("e", body)}</m:rad>'
        case Marked(mark, body):
            return f'<m:acc><m:accPr><m:chr m:val="{_ACCENTS[mark]}"/></m:accPr>{_slot("e", body)}</m:acc>'
        case Fenced(left, body, right):
            return _fenced(left, _element(body), right)
    return _matrix(node)


def _symbol(symbol: Symbol) -> str:
    if symbol.role == "mark":
        return ""
    if symbol.bold:
        return _run(symbol.text, f'<m:sty m:val="{"b" if symbol.text.isascii() else "bi"}"/>')
    if symbol.role == "function":
        return _run(f"\u2009{symbol.text}\u2009", "<m:nor/>")
    # LibreOffice reads these as its own syntax unless they are marked as text.
    literal = symbol.role in ("open", "close", "space") or symbol.text in "|#%/∗"
    return _run(symbol.text, "<m:nor/>" * literal)


def _run(text: str, style: str) -> str:
    properties = f"<m:rPr>{style}</m:rPr>" if style else ""
    return f'<m:r>{properties}{_FONT}<m:t xml:space="preserve">{escape(text)}</m:t></m:r>'


def _slot(name: str, node: Node | None) -> str:
    return "" if node is None else f"<m:{name}>{_element(node)}</m:{name}>"


def _fenced(left: str, body: str, right: str) -> str:
    ends = f'<m:begChr m:val="{escape(left)}"/><m:endChr m:val="{escape(right)}"/>'
    return f"<m:d><m:dPr>{ends}</m:dPr><m:e>{body}</m:e></m:d>"


def _large(node: Node, body: Math) -> str:
    script = node if isinstance(node, Script) else Script(node)
    sign = script.base.text if isinstance(script.base, Symbol) else ""
    limits = (("sub", script.below), ("sup", script.above))
    hidden = "".join(f'<m:{name}Hide m:val="1"/>' for name, limit in limits if limit is None)
    slots = "".join(_slot(name, limit) or f"<m:{name}/>" for name, limit in limits)
    return f'<m:nary><m:naryPr><m:chr m:val="{sign}"/>{hidden}</m:naryPr>{slots}{_slot("e", body)}</m:nary>'


def _matrix(node: Matrix) -> str:
    """Word has no bordered matrix, so the labels of columns go inside the brackets."""
    headers = [node.column_labels] if node.column_labels else []
    labels = [(label,) for label in (*[Words("\u00a0")] * len(headers), *node.row_labels)]
    beside = _grid(labels, "left") if node.row_labels else ""
    return beside + _fenced(node.left, _grid([*headers, *node.rows], "right"), node.right)


def _grid(rows: Sequence[Sequence[Node]], align: str) -> str:
    if not rows:
        return _element(_NOTHING)
    columns = f'<m:mcPr><m:count m:val="{len(rows[0])}"/><m:mcJc m:val="{align}"/></m:mcPr>'
    body = "".join(f"<m:mr>{''.join(_slot('e', cell) for cell in row)}</m:mr>" for row in rows)
    return f"<m:m><m:mPr><m:mcs><m:mc>{columns}</m:mc></m:mcs></m:mPr>{body}</m:m>"
