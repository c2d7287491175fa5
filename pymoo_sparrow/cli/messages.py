"""Everything that the command says on standard error."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from pymoo_sparrow._spelling import Keywords, spelled_by
from pymoo_sparrow._text import printable


class Flags(Keywords):
    """The running command's spelling of the library's options."""

    between = " "

    def __init__(self, command: click.Command) -> None:
        self.options = {one.name: one for one in command.params if isinstance(one, click.Option)}

    def option(self, name: str) -> str:
        return max(self.options[name].opts, key=len) if name in self.options else name

    def setting(self, name: str, value: Any) -> str:
        if name not in self.options:
            return super().setting(name, value)
        flag, declared = self.option(name), self.options[name]
        if value is ... or value is True:
            return flag
        if value is False and declared.secondary_opts:
            return declared.secondary_opts[0]
        if value is None or value is False:
            return f"no {flag}" if declared.multiple else f"{flag} none"
        if isinstance(value, list):
            return " ".join(self.setting(name, one) for one in value)
        return f"{flag} tab" if value == "\t" else f"{flag} {shlex.quote(str(value))}"


def _one_line(message: Any) -> str:
    return printable(" ".join(str(message).split()))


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
                with suppress(BrokenPipeError):  # the files are still wanted
                    say("Compiling for this machine; later runs start at once.")
            self.announced = True

        def on_end(self, _: Any) -> None:
            pass

    with (
        spelled_by(Flags(click.get_current_context().command)),
        warnings.catch_warnings(),
        event.install_listener("numba:compile", Announcer()),
    ):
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
