"""Users' text in a figure: wrapped by its width, and in fonts that have its letters."""

from functools import cache
from unicodedata import east_asian_width

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from pymoo_sparrow._text import for_plot

_MOST_LINES = 12


def width_of(text: str) -> float:
    """In lower-case Latin letters."""
    return sum(1.9 if east_asian_width(c) in "WF" else 1.25 if c.isupper() else 1 for c in text)


def wrapped(text: str, width: int) -> str:
    """Broken at spaces where it has any, and else between letters."""
    lines = [""]
    for word in text.split(" "):
        if lines[-1] and width_of(f"{lines[-1]} {word}") > width >= width_of(word):
            lines.append(word)
            continue
        for letter in f" {word}" if lines[-1] else word:
            if width_of(lines[-1] + letter) > width:
                lines.append("")
            lines[-1] += letter
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = ["..."]
    return "\n".join(map(for_plot, lines))


def n_lines(text: str) -> int:
    return text.count("\n") + 1


@cache
def _letters_of(path: str) -> frozenset[str]:
    try:
        font = FT2Font(path)
    except OSError, RuntimeError:
        return frozenset()
    # Matplotlib's last resort has a box for every letter, and it cannot draw coloured emoji.
    is_usable = font.scalable and "Last Resort" not in font.family_name
    return frozenset(map(chr, font.get_charmap())) if is_usable else frozenset()


def _families_for(missing: set[str]) -> list[str]:
    """Matplotlib's own list of fonts lacks any that were installed after its first run."""
    families = []
    paths = sorted(
        font_manager.findSystemFonts(), key=lambda p: ("Regular" not in p, "Sans" not in p, p)
    )
    for path in paths:
        if not missing:
            break
        if missing & _letters_of(path):
            missing = missing - _letters_of(path)
            if all(entry.fname != path for entry in font_manager.fontManager.ttflist):
                font_manager.fontManager.addfont(path)
            families.append(FT2Font(path).family_name)
    return families


def lettered(figure: Figure) -> Figure:
    """With further fonts for the letters that its own lacks, where any are installed."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    letters = {letter for text in texts for letter in text.get_text() if letter != "\n"}
    usual = font_manager.findfont(font_manager.FontProperties())
    if letters and (families := _families_for(letters - _letters_of(usual))):
        for text in texts:
            text.set_fontfamily([*text.get_fontfamily(), *families])
    return figure
