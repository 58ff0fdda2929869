"""What the three tools share: how they start, report errors and print."""

import argparse
import importlib
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

LINE_WIDTH = 100
ERROR_PREFIX = "barrier-bench: error: "


class UserError(Exception):
    """Bad usage, input or environment: one message, and exit status 2."""


class Parser(argparse.ArgumentParser):
    """--help is one screen. --help-all adds the rare options, and makes the man page."""

    def __init__(self, arguments: list[str], usage: str, summary: str, *examples: str) -> None:
        super().__init__(
            prog=usage.split()[0],
            usage=usage,
            description=summary,
            epilog="\n  $ ".join(["Examples:", *examples]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            add_help=False,
        )
        self._shows_all_options = "--help-all" in arguments
        self.options = self.add_argument_group("Options")

    def rare(self, text: str) -> str:
        """Returns an option's help text under --help-all, and hides the option from --help."""
        return text if self._shows_all_options else argparse.SUPPRESS

    def read(self, arguments: list[str]) -> argparse.Namespace:
        self.options.add_argument("-h", "--help", action="help", help=argparse.SUPPRESS)
        self.options.add_argument("--help-all", action="help", help="All options")
        return self.parse_intermixed_args(arguments)

    def format_help(self) -> str:
        return super().format_help().replace("usage:", "Usage:", 1)


def _imported(tool: str) -> ModuleType:
    """Imports a tool's module, and turns a broken installation into a short error."""
    try:
        return importlib.import_module(f"barrier_tools.{tool}")
    except ModuleNotFoundError:
        raise
    except Exception as error:
        # Packages that do not go together fail in any way, and often at length.
        cause = next(filter(None, str(error).splitlines()), type(error).__name__)
        raise UserError(f"{sys.executable} cannot load its packages: {cause}") from error


def run_tool(tool: str, programs: Path) -> int:
    """Runs barrier-TOOL. `programs` is the folder that holds barrier-bench."""
    sys.stdout.reconfigure(errors="replace")  # type: ignore[attr-defined]
    try:
        return int(_imported(tool).main(sys.argv[1:], programs))
    except ModuleNotFoundError as error:
        package = str(error.name).split(".", maxsplit=1)[0]
        note(f"error: {sys.executable} lacks the package {package} (Debian: python3-{package})")
    except (UserError, OSError) as error:
        note(f"error: {error}")
    except KeyboardInterrupt:
        note("interrupted")
        return 1
    return 2


def note(message: str) -> None:
    """Prints a line on standard error, after the tool's name."""
    print(f"{Path(sys.argv[0]).name}: {printable(message)}", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """Returns `text` without control characters, which a terminal would act on."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def print_wrapped(text: str, indent: str = "") -> None:
    print(
        textwrap.fill(
            printable(text),
            LINE_WIDTH,
            initial_indent=indent,
            subsequent_indent=indent * 2,
            break_on_hyphens=False,
        )
    )


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Prints names to the left and figures to the right. A name that is too long gets its own
    line."""
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    widths[0] = min(widths[0], max(LINE_WIDTH - sum(width + 2 for width in widths[1:]) - 2, 0))
    for name, *figures in rows:
        if len(name) > widths[0]:
            print_wrapped(name, "  ")
            name = ""
        cells = "".join(f"  {cell:>{width}}" for cell, width in zip(figures, widths[1:]))
        print(printable(f"  {name:<{widths[0]}}{cells}").rstrip())


def number(value: float | None) -> str:
    """Formats a figure to three or four digits, as barrier-bench does."""
    if value is None:
        return "-"
    if 0 < abs(value) < 0.1:
        return f"{value:.2g}"
    return f"{value:,.{2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0}f}"


def rough_time(seconds: float) -> str:
    """Formats an estimated duration as barrier-bench does: "9 s", "6 min" or "3 h"."""
    for unit, unit_s in (("h", 3600), ("min", 60)):
        if seconds >= 3 * unit_s:
            return f"{seconds / unit_s:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def percent(ratio: float) -> str:
    """Formats a ratio as a change: 1.05 is "+5.0%"."""
    return f"{(ratio - 1) * 100:+.1f}%" if ratio < 100 else f"x{ratio:.3g}"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Joins names as in "a, b and c", or "a, b and 7 more"."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
