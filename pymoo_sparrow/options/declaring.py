"""How an option is declared, and how a public signature takes its checks and help from that."""

import inspect
import math
import re
import textwrap
from annotationlib import Format
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import partial, wraps
from typing import Any, NamedTuple, Self

from pymoo_sparrow import _checks
from pymoo_sparrow._spelling import setting

_DOCSTRING_WIDTH = 96
#: The `stacklevel` of the caller of a function that `takes` has wrapped.
CALLER = 3


class Values(NamedTuple):
    """What an option takes: how to check it, and how the command reads it."""

    check: Callable[[str, Any], Any] | None = None
    type: Any = str
    choices: tuple[str, ...] = ()
    metavar: str | None = None
    several: bool = False


FLAG = Values(_checks.flag, bool)
COLUMN = Values(metavar="COLUMN")
COLUMNS = Values(metavar="COLUMN", several=True)
COLUMNS_OR_ITEMS = Values(metavar="COLUMN|ITEM", several=True)


def whole(least: int) -> Values:
    return Values(partial(_checks.whole, least=least), int)


def number(low: float, high: float = math.inf, *, above: bool = False) -> Values:
    return Values(partial(_checks.number, low=low, high=high, above=above), float)


def one_of(*choices: str) -> Values:
    return Values(partial(_checks.choice, options=choices), choices=choices)


class Option(NamedTuple):
    values: Values
    help: str
    words: tuple[str | None, ...]  # what it takes besides its values, such as None or "auto"
    flags: tuple[str, ...]  # on the command line, where its name alone will not do

    def check(self, name: str, value: Any) -> None:
        is_word = isinstance(value, str | None) and value in self.words
        if self.values.check is not None and not is_word:
            try:
                self.values.check(name, value)
            except (TypeError, ValueError) as error:
                spelled = " or ".join(
                    setting(name, word) for word in self.words if word is not None
                )
                raise type(error)(f"{error}; {spelled} will do too" if spelled else error) from None


def option(
    default: Any,
    values: Values,
    help: str,
    *,
    words: tuple[str | None, ...] = (),
    flags: tuple[str, ...] = (),
) -> Any:
    """A field of an `Options` class. One whose default is None also takes None."""
    words = (*words, None) if default is None else words
    return field(default=default, metadata={"option": Option(values, help, words, flags)})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options that are checked when it is made."""

    def __post_init__(self) -> None:
        for name, declared in self.declared():
            declared.check(name, getattr(self, name))

    @classmethod
    def declared(cls) -> Iterator[tuple[str, Option]]:
        return ((one.name, one.metadata["option"]) for one in fields(cls))

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """This group's options among a function's arguments."""
        return cls(**cls.picked(arguments))

    @classmethod
    def picked(cls, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The same as keywords, to pass on."""
        return {name: arguments[name] for name, _ in cls.declared() if name in arguments}

    def given(self) -> list[str]:
        """The names of the options that differ from their defaults."""
        return [
            one.name
            for one in fields(self)
            if (value := getattr(self, one.name)) is not one.default
            and (not isinstance(value, str | int | float) or value != one.default)
        ]


def takes[Public: Callable[..., Any]](*groups: type[Options]) -> Callable[[Public], Public]:
    """Mark a function or class whose signature lists options of these groups.

    The line `{options}` in its docstring becomes the help of those that it does not describe
    itself, and a misspelt keyword gets a suggestion.
    """
    helps = {name: declared.help for group in groups for name, declared in group.declared()}

    def decorate(public: Any) -> Any:
        names = list(inspect.signature(public, annotation_format=Format.STRING).parameters)
        text = inspect.cleandoc(public.__doc__ or "")
        entries = [
            f"{name}\n{textwrap.indent(textwrap.fill(helps[name], _DOCSTRING_WIDTH), '    ')}"
            for name in names
            if name in helps and not re.search(f"^{name}$", text, re.MULTILINE)
        ]
        public.__doc__ = text.replace("{options}", "\n".join(entries))
        if "kwargs" in names:  # pymoo's own, which `Plugin` checks
            return public
        function = vars(public)["__init__"] if isinstance(public, type) else public

        @wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            _checks.keywords(public.__name__, kwargs, names)
            return function(*args, **kwargs)

        if function is public:
            return checked
        public.__init__ = checked
        return public

    return decorate
