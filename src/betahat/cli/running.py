"""From the arguments to an exit code."""

import errno
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import betahat
from betahat.cli import console, startup
from betahat.cli.arguments import parse, take_language
from betahat.cli.help import help_text
from betahat.cli.options import COMMANDS
from betahat.errors import BetahatError, BetahatWarning
from betahat.language import Language, Message, using

BAD_INPUT = 2
INTERRUPTED = 130  # as a shell reports these two signals
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, by default the process's own, and give its exit code."""
    if argv is not None:
        return _guarded(argv, own_process=False)
    with startup.few_collections():
        return _guarded(sys.argv[1:], own_process=True)


def _guarded(argv: Sequence[str], own_process: bool) -> int:
    console.prepare()
    lang = None
    try:
        lang, rest = take_language(argv)
        with using(lang):
            _run(rest, own_process)
        sys.stdout.flush()
    except BetahatError as error:
        return _fail(error.wording, lang)
    except MemoryError:
        return _fail(Message("cli.no_memory"), lang)
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        console.abandon_output()
        if error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename:  # the second is Windows'
            return PIPE_CLOSED
        return _fail(Message("cli.system", reason=str(error)), lang)
    return 0


def _run(argv: Sequence[str], own_process: bool) -> None:
    command, given = parse(argv)
    if given.version:
        print(f"betahat {betahat.__version__}")
    elif given.help or command is None:
        print(help_text(command), end="")
    else:
        if own_process:
            startup.defer_numpy_tools()
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always", BetahatWarning)
            module = import_module(f"betahat.cli.{COMMANDS[command].module}")
            shown = {notice.text() for notice in module.run(command, given)}
        for text in dict.fromkeys(str(warning.message) for warning in raised):
            if text not in shown:
                console.tell(Language.of()("cli.warning", text=text))


def _fail(wording: Message, lang: str | None) -> int:
    console.tell(Language.of(lang)("cli.error", text=wording))
    return BAD_INPUT
