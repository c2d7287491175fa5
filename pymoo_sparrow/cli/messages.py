"""Everything that the command says on standard error."""

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from pymoo_sparrow._text import printable

_KEYWORD = re.compile(r"(?<![\w'])([a-z_]+)=('[^']*'|None|True|False|[\d.]*\d|(?=[\s).,;]|$))")


def _as_flags(message: str) -> str:
    """Respell the library's `max_len=None` as the command's `--max-len none`."""
    context = click.get_current_context(silent=True)
    options = {p.name: p for p in context.command.params} if context else {}

    def respell(match: re.Match[str]) -> str:
        name, value = match.groups()
        if not isinstance(option := options.get(name), click.Option):
            return match[0]
        flag = max(option.opts, key=len)
        if value == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        if value == "None":
            return f"no {flag}" if option.multiple else f"{flag} none"
        bare = value.strip("'") if re.fullmatch(r"'[\w-]+'", value) else value
        return flag if value in ("", "True") else f"{flag} {bare}"

    message = _KEYWORD.sub(respell, message)
    for name, option in options.items():
        if name and "_" in name:
            message = re.sub(rf"(?<![\w'])\b{name}\b", max(option.opts, key=len), message)
    return message


def _one_line(message: Any) -> str:
    return printable(" ".join(_as_flags(str(message)).split()))


def say(message: Any) -> None:
    click.echo(_one_line(message), err=True)


class OneLineErrors(click.Group):
    """Usage errors without click's four lines of preamble."""

    def main(self, *args: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        try:
            return super().main(*args, **{**kwargs, "standalone_mode": False})
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(error.exit_code)
        except click.ClickException as error:
            say(f"Error: {error.format_message()}")
            sys.exit(error.exit_code)
        except click.Abort:
            say("Stopped.")
            sys.exit(130)


@contextmanager
def plain_messages() -> Iterator[None]:
    """Turn the library's errors and warnings into lines, and announce the first run's compiling."""
    from numba.core import event

    class Announcer(event.Listener):
        announced = False

        def on_start(self, _: Any) -> None:
            if not self.announced:
                say("Compiling for this machine; later runs start at once.")
            self.announced = True

        def on_end(self, _: Any) -> None:
            pass

    with warnings.catch_warnings(), event.install_listener("numba:compile", Announcer()):
        warnings.showwarning = lambda message, *_args, **_kwargs: say(message)
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", "No rules|The front is")  # the summary says it
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            reason = f"{error.filename}: {error.strerror}" if error.filename else error
            raise click.ClickException(_one_line(reason)) from None
        except (ValueError, TypeError, ImportError, MemoryError) as error:
            raise click.ClickException(_one_line(str(error) or "out of memory")) from None
