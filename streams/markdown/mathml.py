"""LaTeX as MathML. A formula is shown rightly or as its source, and never as another formula."""

import re
from html import escape
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexToMathML

TAGS = {
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom",
    "mprescripts", "mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd",
    "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
ATTRIBUTES = {
    "accent", "accentunder", "display", "displaystyle", "form", "largeop", "linethickness", "lspace",
    "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rspace", "scriptlevel", "stretchy",
    "symmetric", "width",
}  # fmt: skip
# Pages allow no inline styles. These have classes in replies.css; colours and sizes are left out.
CLASSES = {
    "text-align: left": "left",
    "text-align: right": "right",
    "padding-left: 0;": "joins-left",
    "padding-right: 0;": "joins-right",
    "padding-left:1em": "condition",
    "border-left": "rule-left",
    "border-right": "rule-right",
    "border-top": "rule-above",
    "border-bottom": "rule-below",
}
LINES = {"mover": "rule-above", "munder": "rule-below"}
ENTITIES = {"&ApplyFunction;": "\u2061", "&InvisibleTimes;": "\u2062", "&nbsp;": "\xa0"}
BREAK_AFTER = set("=≈≡<>≤≥≠→⇒⟹⇔⟺+−,")
MAX_DEPTH = 40

# A macro that doubles its argument fills the memory. After a percent sign, the converter drops the line.
REFUSED = re.compile(
    r"\\(?:[gex]?def|let|futurelet|(?:new|renew|provide)(?:command|environment)|Declare\w*)(?![a-zA-Z])"
    r"|(?<!\\)(?:\\\\)*%"
)
TEXT = re.compile(r"(\\text(?:bf|it|rm|tt|sf)?\{)([^{}]*)\}")
# What models write and the converter lacks or would misread, in words that it knows.
REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<=\d)( ?)%", r"\1\\%"),
        (r"\\\\\[ *-?[\d.]+ *(?:pt|em|ex|mm|cm|in) *\]|\\(?:newline|cr)\b", r"\\\\"),
        (r"\\(?:begin|end)\{(?:equation\*?|displaymath)\}|\\label\{[^{}]*\}|\\no(?:number|tag)\b", " "),
        (r"\\(begin|end)\{(?:align\*?|split)\}", r"\\\1{aligned}"),
        (r"\\(begin|end)\{(?:gather|multline)\*?\}", r"\\\1{gathered}"),
        (r"\\begin\{eqnarray\*?\}", r"\\begin{array}{rcl}"),
        (r"\\end\{eqnarray\*?\}", r"\\end{array}"),
        (r"\\substack\{((?:[^{}]|\{[^{}]*\})*)\}", r"{\\begin{subarray}{c}\1\\end{subarray}}"),
        (r"\\tag\{([^{}]*)\}", r"\\qquad\\text{(\1)}"),
        (r"\\mbox\b", r"\\text"),
    ]
]
STRUCTURE = re.compile(r"\\(?:begin|end|left|right)(?![a-zA-Z])|\\.|[{}&]", re.DOTALL)

_converter = LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def convert(latex: str, *, is_display: bool) -> str | None:
    prepared = _prepared(latex)
    if prepared is None:
        return None
    try:
        markup = _converter.convert_with_local_state(prepared, displaystyle=is_display)
        for entity, character in ENTITIES.items():
            markup = markup.replace(entity, character)
        return tostring(_for_the_page(fromstring(markup)), "unicode", short_empty_elements=False)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # Half a formula is usual here, and a panic in Rust is no Exception.
        return None


def source(latex: str) -> str:
    return f"<code>{escape(latex.strip())}</code>"


def _prepared(latex: str) -> str | None:
    for pattern, replacement in REWRITES:
        latex = pattern.sub(replacement, latex)
    latex = TEXT.sub(_plain_text, latex)
    return None if REFUSED.search(latex) else _with_its_lines(latex)


def _plain_text(found: re.Match[str]) -> str:
    """Words with their signs escaped, and closed around any $…$ among them."""
    parts = re.split(r"(?<!\\)\$([^$]*)\$", found[2])
    parts[::2] = [found[1] + re.sub(r"(?<!\\)[&_#%]", r"\\\g<0>", words) + "}" for words in parts[::2]]
    return parts[0] if len(parts) == 1 else "{" + " ".join(parts) + "}"


def _with_its_lines(latex: str) -> str | None:
    """Outside an environment the converter ignores a line break, and 1 \\\\ 2 would read as 12."""
    inside: list[str] = []
    outermost = set()
    for sign in STRUCTURE.findall(latex):
        if sign in ("{", "\\begin", "\\left"):
            inside.append(sign)
        elif sign in ("}", "\\end", "\\right"):
            del inside[-1:]
        elif not inside:
            outermost.add(sign)
        elif sign == "\\\\" and inside[-1] != "\\begin":
            return None
        if len(inside) > MAX_DEPTH:
            return None
    if not outermost & {"&", "\\\\"}:
        return latex
    environment = "aligned" if "&" in outermost else "gathered"
    return rf"\begin{{{environment}}}{latex} \end{{{environment}}}"


def _for_the_page(math: Element) -> Element:
    for element in list(math.iter()):
        style = element.attrib.pop("style", "")
        if names := [name for declaration, name in CLASSES.items() if declaration in style]:
            element.set("class", " ".join(names))
        if element.tag in LINES and element[-1].text == "\u0332":  # Few fonts can stretch that sign.
            element.attrib, element.tag = {"class": LINES[element.tag]}, "mrow"
            del element[-1]
    # Browsers do not break a formula, so it is cut into terms that can wrap.
    terms = [Element("mrow")]
    for element in math:
        terms[-1].append(element)
        if element.tag == "mo" and element.text in BREAK_AFTER and len(terms[-1]) > 1:
            terms.append(Element("mrow"))
    math[:] = terms
    return math
