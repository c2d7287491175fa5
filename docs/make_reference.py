"""Write reference.md from the signatures and docstrings: `python docs/make_reference.py`.

Annotations and inherited docstrings are left out, because their text differs between versions of
Python and of the dependencies.
"""

import inspect
import re
from annotationlib import Format
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

import pymoo_sparrow
from pymoo_sparrow import plots
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.options.data import Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import Options
from pymoo_sparrow.options.rules import Constraints
from pymoo_sparrow.options.swarms import Flock, Sparrows

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

<!-- Written by make_reference.py from the docstrings. Edit those, and run it again. -->

Import these names from `pymoo_sparrow`, the figures from `pymoo_sparrow.plots`, and `Swarm` from
`pymoo_sparrow.algorithms.swarm`. In a signature, `...` stands for the options that are listed or
linked below it, which are given by keyword."""
# Each chapter holds the names from these modules. The longest match decides.
CHAPTERS = {
    "Mining": ("rules", "data"),
    "Using rules": ("rules.table", "rules.classifying", "rules.sharing"),
    "Rules in pymoo": ("rules.optimize",),
    "Algorithms": ("algorithms",),
    "Studies": ("study",),
    "Figures": ("plots",),
}
# The groups of options that are stated once, by their heading.
SHARED: dict[str, type[Options]] = {
    "Constraint options": Constraints,
    "Reading options": Reading,
    "Item options": Itemising,
    "Weight options": Weighting,
    "Swarm options": Flock,
    "Sparrow options": Sparrows,
}
# Methods that only this package and pymoo call; and the one that a subclass of `Swarm` writes.
INTERNAL = {
    *("of", "read", "replaced", "label", "width", "holds", "unknown_rows", "take"),  # Transactions
    *("objectives_of", "valid_rules", "has_own_evaluation", "check_plain"),  # ARMProblem
    *("study_frame", "study_summary", "name", "title_of", "is_maximised"),
    *("attained", "n_feasible"),
    *("edited", "places_of"),  # HidingProblem
    *("next", "setup"),  # the algorithms
}
RESULTS = pymoo_sparrow.Study, pymoo_sparrow.Sanitised  # which users do not construct
HOOK = "Swarm._move"

Parameters = Mapping[str, inspect.Parameter]


def link(heading: str, code: bool = False) -> str:
    return f"[{f'`{heading}`' if code else heading}](#{heading.lower().replace(' ', '-')})"


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [[cell.replace("|", r"\|") for cell in row] for row in (header, *rows)]
    first, *rest = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([first, "|---" * len(lines[0]) + "|", *rest])


def literal(value: Any) -> str:
    return f'"{value}"' if isinstance(value, str) else repr(value)


def in_code(texts: Iterable[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)


def sections(docstring: str | None) -> dict[str, str]:
    """A NumPy-style docstring by heading. The text before the first heading is under ""."""
    text = re.sub(r"docs/(\w+\.md)", r"[\1](\1)", inspect.cleandoc(docstring or ""))
    parts = ["", *re.split(r"^(\w+)\n-{3,}\n", text, flags=re.MULTILINE)]
    return {name: body.strip() for name, body in zip(parts[::2], parts[1::2], strict=True)}


def entries(section: str) -> dict[str, str]:
    """A section's names, each with its indented text on one line."""
    found = re.findall(r"^(\S.*)((?:\n +.*)+)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in found}


def parameters_of(public: Any) -> Parameters:
    """Nothing for a class that users do not construct, or whose constructor is not ours."""
    function = public.__init__ if inspect.isclass(public) else public
    if public in RESULTS or "pymoo_sparrow" not in getattr(function, "__module__", ""):
        return {}
    own = inspect.signature(public, annotation_format=Format.STRING).parameters.values()
    return {"**" * (p.kind is p.VAR_KEYWORD) + p.name: p for p in own if p.name != "self"}


def signature(name: str, parameters: Parameters) -> str:
    shown = [
        key if one.default is one.empty else f"{key}={literal(one.default)}"
        for key, one in parameters.items()
        if one.kind is one.POSITIONAL_OR_KEYWORD
    ]
    return f"`{name}({', '.join(shown + ['...'] * (len(shown) < len(parameters)))})`"


def parameter_blocks(parameters: Parameters, described: dict[str, str]) -> Iterator[str]:
    """A table of the parameters, less those that are just as a shared group has them."""
    helps = {name: text for names, text in described.items() for name in names.split(", ")}
    own, links = dict(parameters), []
    for heading, group in SHARED.items():
        declared = dict(group.declared())
        same = [
            name
            for name, option in declared.items()
            if helps.get(name) == option.help and parameters[name].default == getattr(group, name)
        ]
        if 2 * len(same) > len(declared):
            own = {name: one for name, one in own.items() if name not in same}
            lacked = in_code(name for name in declared if name not in parameters)
            other = "other " * any(name in own for name in declared)
            links.append(f"the {other}{link(heading.lower())}" + f" (no {lacked})" * bool(lacked))
    rows = []
    for text, run in groupby(own, key=helps.__getitem__):  # some are described together
        names = list(run)
        defaults = [own[name].default for name in names]
        stated = [literal(value) for value in defaults if value is not inspect.Parameter.empty]
        rows.append((in_code(names), in_code(stated), text))
    yield table(("parameter", "default", "meaning"), rows)
    if links:
        yield f"It also takes {' and '.join(filter(None, (', '.join(links[:-1]), links[-1])))}."


def describe(name: str, public: Any) -> Iterator[str]:
    parts, parameters = sections(public.__doc__), parameters_of(public)
    is_method = "." in name
    yield f"#### {signature(name, parameters)}" if is_method else f"### {name}"
    if inspect.isclass(public) and issubclass(public, Exception):
        yield f"A subclass of `{public.__bases__[0].__name__}`."
    elif not is_method and public not in RESULTS:
        yield signature(name, parameters)
    for heading, body in parts.items():
        if heading == "Parameters":
            yield from parameter_blocks(parameters, entries(body))
        elif heading == "Attributes":
            rows = ((f"`{key}`", text) for key, text in entries(body).items())
            yield table(("attribute", "meaning"), rows)
        elif heading == "Returns":
            for kind, text in entries(body).items():
                yield f"It returns a {kind}: {text[0].lower()}{text[1:]}"
        elif heading == "Examples":
            yield f"```pycon\n{body}\n```"
        elif body:
            yield f"**{heading}.** {body}" if heading else body
    members = vars(public) if inspect.isclass(public) else {}
    if public is pymoo_sparrow.Study:
        members = {**members, **vars(public.__base__)}
    for key, member in members.items():
        is_public = not key.startswith("_") and key not in INTERNAL
        is_function = inspect.isfunction(member) or isinstance(member, classmethod)
        if is_function and (is_public or f"{name}.{key}" == HOOK):
            yield from describe(f"{name}.{key}", getattr(public, key))


def chapters() -> dict[str, dict[str, Any]]:
    """Every public name, in the order of `CHAPTERS`, with errors and warnings last."""
    modules = [(module, title) for title, own in CHAPTERS.items() for module in own]
    publics = [getattr(home, name) for home in (pymoo_sparrow, plots) for name in home.__all__]

    def place(public: Any) -> tuple[bool, int, str]:
        path = public.__module__.removeprefix("pymoo_sparrow.")
        home = max(pair for pair in modules if path.startswith(pair[0]))
        is_error = inspect.isclass(public) and issubclass(public, Exception)
        return is_error, modules.index(home), public.__name__.lower()

    found: dict[str, dict[str, Any]] = {title: {} for title in CHAPTERS}
    for public in [*sorted(publics, key=place), Swarm]:
        found[modules[place(public)[1]][1]][public.__name__] = public
    return found


def shared_options() -> Iterator[str]:
    for heading, group in SHARED.items():
        yield f"### {heading}"
        yield inspect.cleandoc(group.__doc__ or "")
        rows = []
        for name, option in group.declared():
            choices = in_code(map(literal, option.values.choices))
            text = option.help + f" One of {choices}." * bool(choices)
            rows.append((f"`{name}`", f"`{literal(getattr(group, name))}`", text))
        yield table(("option", "default", "meaning"), rows)


def reference() -> str:
    found = chapters()
    index = {title: [link(name, code=True) for name in names] for title, names in found.items()}
    index["Shared options"] = [link(heading.lower()) for heading in SHARED]
    rows = [(title, ", ".join(links)) for title, links in index.items()]
    blocks = [INTRODUCTION, table(("topic", "names"), rows)]
    for title, names in found.items():
        blocks.append(f"## {title}")
        blocks += (block for name, public in names.items() for block in describe(name, public))
    return "\n\n".join([*blocks, "## Shared options", *shared_options()]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
