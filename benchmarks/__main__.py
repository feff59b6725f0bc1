"""Time betahat beside its peers. Markdown goes to standard output, and progress to standard error.

A ratio is the time of the fastest peer that gets the right answer, over betahat's. The exit status is 1
if betahat fails or no peer agrees with it. R takes part if Rscript is on PATH or named by $RSCRIPT.
"""

import argparse
import json
import subprocess
import sys
import time
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from benchmarks import tables
from benchmarks.cases import Budget, BudgetResult, Options, Race, RaceResult

DEFAULT_SUITES = ("targets", "shapes", "interfaces", "features", "reading")
SUITES = (*DEFAULT_SUITES, "scaling")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; by default, all but scaling")
    add("--only", metavar="TEXT", default="", help="one case's whole name, or words that the names must hold")
    add("--list", action="store_true", help="name the cases and run none")
    add("--quick", action="store_true", help="a smoke test: small data, one run each")
    add("--all-peers", action="store_true", help="also the slowest peers, which are otherwise left out")
    add("--json", metavar="PATH", type=Path, help="write the results there too")
    arguments = parser.parse_args()
    for unknown in set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown!r}; choose from {', '.join(SUITES)}")
    return arguments


def chosen_cases(suites: list[str], only: str, options: Options) -> dict[str, list[Race | Budget]]:
    """By suite, the case named `only` or, if there is none, those whose names hold all its words."""
    every = {suite: list(import_module(f"benchmarks.{suite}").cases(options)) for suite in suites}
    exact = any(case.name == only for cases in every.values() for case in cases)

    def wanted(name: str) -> bool:
        return name == only if exact else all(word in name.lower() for word in only.lower().split())

    return {suite: [case for case in cases if wanted(case.name)] for suite, cases in every.items()}


def run_suite(suite: str, cases: list[Race | Budget], options: Options) -> list[RaceResult | BudgetResult]:
    results = []
    for case in cases:
        start = time.perf_counter()
        results.append(case.run(options))
        print(f"{time.perf_counter() - start:5.1f} s {tables.line(results[-1])}", file=sys.stderr, flush=True)
    print(f"\n## {suite.capitalize()}\n\n{tables.tables(results)}", flush=True)
    return results


def main() -> int:
    sys.stdout.reconfigure(encoding="utf-8")
    arguments = parse_arguments()
    options = Options(arguments.quick, arguments.all_peers)
    suites = arguments.suites or DEFAULT_SUITES
    chosen = chosen_cases([suite for suite in suites if suite != "scaling"], arguments.only, options)
    if not any(chosen.values()) and "scaling" not in suites:
        sys.exit(f"No case matches {arguments.only!r}. See --list.")
    if arguments.list:
        print("\n".join(f"{suite}: {case.name}" for suite, cases in chosen.items() for case in cases))
        return 0

    machine = tables.machine()
    print("\n".join(f"- {name}: {value}" for name, value in machine.items()), flush=True)
    if options.quick:
        print("\nA smoke test on small data: its times and verdicts say nothing about the targets.")
    results = {suite: run_suite(suite, cases, options) for suite, cases in chosen.items() if cases}
    if arguments.json:
        record = {"machine": machine, "options": options, "suites": results}
        arguments.json.write_text(json.dumps(record, default=asdict, indent=1), encoding="utf-8")

    alarms = [f"{case.name}: {case.alarm}" for cases in results.values() for case in cases if case.alarm]
    if "scaling" in suites:
        print("\n## Scaling\n", flush=True)
        command = [sys.executable, "-m", "benchmarks.scaling", *["--rows=100000"] * options.quick]
        alarms += ["scaling: FAILED"] if subprocess.run(command, check=False).returncode else []
    for alarm in alarms:
        print(alarm, file=sys.stderr)
    return 1 if alarms else 0


if __name__ == "__main__":
    sys.exit(main())
