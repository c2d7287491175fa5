"""Users' text stays text."""

import json
import re
import unicodedata
from typing import Any

# Control characters, and those that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(value: Any) -> str:
    """Text that a terminal or a page shows and does not obey."""
    return _UNPRINTABLE.sub(lambda match: repr(match[0])[1:-1], str(value))


def quoted(value: Any, most: int = 50) -> str:
    """A cell or a line as a message shows it."""
    text = str(value)
    return repr(text if len(text) <= most else text[: most - 3] + "...")


def as_json(value: Any, indent: int | None = None) -> str:
    """JSON with its letters as they are, and every unprintable character escaped."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    # Line ends inside strings are escaped already; those that are left lay the text out.
    return _UNPRINTABLE.sub(lambda m: m[0] if m[0] == "\n" else f"\\u{ord(m[0]):04x}", text)


def for_plot(value: Any) -> str:
    """Matplotlib reads what lies between dollar signs as mathematics."""
    return printable(value).replace("$", r"\$")


def for_markdown(value: Any) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&~])", r"\\\1", printable(value))


_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    **{char: "\\" + char for char in "&%$#_{}"},
    "\N{MINUS SIGN}": "$-$",
    "\N{LESS-THAN OR EQUAL TO}": r"$\le$",
    "\N{GREATER-THAN OR EQUAL TO}": r"$\ge$",
    # pdfLaTeX has Greek only as mathematics, and algorithms are named with it. Unicode says lamda.
    **{
        unicodedata.lookup(f"greek small letter {name}"): f"$\\{name.replace('lamda', 'lambda')}$"
        for name in re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lamda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega",
        )
    },
}


def for_latex(value: Any) -> str:
    return "".join(_LATEX.get(char, char) for char in printable(value))


def for_spreadsheet(text: str) -> str:
    """A CSV cell that a spreadsheet will not run as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
