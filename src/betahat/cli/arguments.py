"""Reading the command line. argparse splits it; the messages are ours, in either language."""

import argparse
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from betahat.cli.options import COMMANDS, GENERAL, OPTIONS, Option
from betahat.errors import OptionError, suggestion
from betahat.language import current_code
from betahat.language.wording import catalogue

_FLAG = re.compile(r"--?[^\W\d][\w-]*(?==|$)")
_HOME_PATH = re.compile(r"~[\w.-]*[/\\]")


def take_language(argv: Sequence[str]) -> tuple[str | None, list[str]]:
    """The language that `--lang` asks for, wherever it stands, and the other arguments."""
    found, rest = _split(GENERAL[:1], argv)
    return found.lang and current_code(found.lang[-1]), rest


def parse(argv: Sequence[str]) -> tuple[str | None, argparse.Namespace]:
    """The command, and every option by name: None where it is not given. `operands` holds the rest."""
    given, words = _split(OPTIONS.values(), _joined(argv))
    end = words.index("--") if "--" in words else len(words)
    for word in words[:end]:
        if flag := _FLAG.match(word):
            raise OptionError("cli.unknown_option", flag=flag[0], hint=suggestion(flag[0], OPTIONS))
    words = words[:end] + words[end + 1 :]
    if words[:1] == ["help"]:
        given.help, words = True, words[1:]
    if not words or given.version:
        return None, given
    command, *operands = words
    if command not in COMMANDS:
        hint = suggestion(command, COMMANDS)
        raise OptionError("cli.unknown_command", name=command, hint=hint, names=list(COMMANDS))
    if not given.help:
        _read_options(command, given)
        given.operands = _checked(command, operands)
    return command, given


def chosen(given: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the named options that the user gave, so that the library's defaults hold for the others."""
    return {name: value for name in names if (value := getattr(given, name)) is not None}


def _joined(argv: Sequence[str]) -> list[str]:
    """With "=" after each flag whose value is optional, and its value if it has one.

    The next word is that value only if the command has its operands without it: in
    `logit --odds-table data.xlsx "y ~ x"` it is the data, and must not be written over.
    """
    words = list(argv)
    end = words.index("--") if "--" in words else len(words)
    places = [at for at in range(end) if words[at] in OPTIONS and OPTIONS[words[at]].optional]
    for at in places:
        words[at] += "="
    loose = [word for word in _split(OPTIONS.values(), words)[1] if word != "--"] if places else []
    if not loose or loose[0] not in COMMANDS:
        return words
    spare = max(len(loose) - 1 - len(COMMANDS[loose[0]].operands), 0)

    def unlikeliness(at: int) -> int:
        choices = OPTIONS[argv[at]].placeholder
        return 0 if argv[at + 1] in choices.split("|") else 1 if choices == "file" else 2

    followed = [at for at in places if at + 1 < end and words[at + 1] in loose[1:]]
    takers = [at for at in followed if not (_FLAG.match(words[at + 1]) or _is_formula(words[at + 1]))]
    for at in sorted(sorted(takers, key=unlikeliness)[:spare], reverse=True):
        if not words[at + 1]:
            raise OptionError("cli.empty", name=argv[at])
        words[at : at + 2] = [words[at] + words[at + 1]]
    return words


def _split(options: Iterable[Option], argv: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for option in options:
        declare(parser, option)
    try:
        return parser.parse_known_args(argv)
    except argparse.ArgumentError as error:
        option = OPTIONS[str(error.argument_name).rpartition("/")[2]]
        key = "cli.needs_value" if option.placeholder else "cli.takes_no_value"
        raise OptionError(key, flag=option.flag, value=_placeholder(option.placeholder)) from None


def declare(parser: argparse._ActionsContainer, option: Option, text: str | None = None) -> None:
    flags = filter(None, (option.short, option.flag))
    if option.placeholder:
        shown, count = text and _placeholder(option.placeholder), "?" if text and option.optional else None
        parser.add_argument(*flags, action="append", nargs=count, metavar=shown, help=text)
    else:
        parser.add_argument(*flags, action="store_true", default=None, help=text)


def _read_options(command: str, given: argparse.Namespace) -> None:
    own = {option.flag for options in COMMANDS[command].sections.values() for option in options}
    for flag, option in OPTIONS.items():
        if (texts := getattr(given, option.name)) is None:
            continue
        if flag not in own:
            raise OptionError("cli.not_for_command", flag=flag, command=command)
        if option.placeholder in ("file", "formula") and "" in texts and not option.optional:
            raise OptionError("cli.empty", name=flag)
        if option.placeholder:
            setattr(given, option.name, option.read(flag, texts))


def _placeholder(text: str) -> str:
    """A kind of value, such as "file", in the user's language. Literal choices stay as they are."""
    names = catalogue(current_code(), "usage")
    return "=".join(names.get(f"{word}_value", word) for word in text.split("="))


def usage(command: str | None) -> str:
    words = (
        [command, *map(_placeholder, COMMANDS[command].operands)] if command else [_placeholder("command")]
    )
    return f"betahat {' '.join(words)} [{_placeholder('options')}]"


def _checked(command: str, operands: list[str]) -> list[str]:
    """The operands, if they are what the command takes. The usual slips each get their own mend."""
    expected = COMMANDS[command].operands
    if "formula" in expected:
        _check_formula(command, operands)
    if len(operands) != len(expected):
        key = "cli.too_few" if len(operands) < len(expected) else "cli.too_many"
        raise OptionError(key, usage=usage(command), command=command)
    if "" in operands:
        raise OptionError("cli.empty", name=_placeholder(expected[operands.index("")]))
    if "model" in expected and [name.lower().endswith(".json") for name in operands] == [False, True]:
        raise OptionError("cli.model_first", line=f"betahat {command} {operands[1]} {operands[0]}")
    return operands


def _check_formula(command: str, operands: list[str]) -> None:
    if len(operands) == 2 and _is_formula(operands[0]) and not _is_formula(operands[1]):
        raise OptionError("cli.file_first", line=f'betahat {command} {operands[1]} "{operands[0]}"')
    # A shell turns a ~ that stands alone into the home folder.
    words = ["~" if word == os.environ.get("HOME") else word for word in operands[1:]]
    if len(words) > 1 and any(map(_is_formula, words)) and not os.path.isfile(words[0]):  # noqa: PTH113
        formula = " ".join(words).strip("'")
        raise OptionError("cli.quote_formula", line=f'betahat {command} {operands[0]} "{formula}"')


def _is_formula(word: str) -> bool:
    # pathlib raises on a name as long as a formula can be.
    return "~" in word and not _HOME_PATH.match(word) and not os.path.exists(word)  # noqa: PTH110
