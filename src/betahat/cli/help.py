"""What `--help` prints."""

import argparse
import textwrap

from betahat.cli.arguments import declare, usage
from betahat.cli.options import COMMANDS, GENERAL
from betahat.language import Language

_WIDTH = 80


def help_text(command: str | None) -> str:
    """The help of one command, or the list of them all."""
    words = Language.of()
    parser = argparse.ArgumentParser(
        usage=argparse.SUPPRESS, add_help=False, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if command is None:
        listed = parser.add_argument_group(words("usage.commands"))
        for name in COMMANDS:
            listed.add_argument(name, help=words(f"usage.{name}_command"))
    for title, options in (COMMANDS[command].sections if command else {"general": GENERAL}).items():
        group = parser.add_argument_group(words(f"usage.{title}_section"))
        for option in options:
            declare(group, option, words(f"usage.{option.name}").replace("%", "%%"))
    about = textwrap.fill(words(f"usage.{command or 'betahat'}_command"), _WIDTH)
    examples = textwrap.indent(words(f"usage.{command or 'betahat'}_examples"), "  ")
    line = words("usage.line", line=usage(command))
    return f"{line}\n\n{about}\n\n{parser.format_help()}\n{words('usage.examples')}\n{examples}\n"
