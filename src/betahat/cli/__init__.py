"""The `betahat` command: arguments, streams and exit codes. Only a command loads numerical code."""

from betahat.cli.running import main

__all__ = ["main"]
