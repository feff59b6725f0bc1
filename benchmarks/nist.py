"""Correct digits on NIST's linear least-squares sets, beside R's `lm`: `python -m benchmarks.nist [FOLDER]`.

The folder holds one CSV for each set, and `certified.json` with each set's `formula`, `coef` and `se`.
"""

import json
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

import betahat as bh

FOLDER = Path(__file__).parents[2] / "shared" / "cases" / "nist"
CERTIFIED_DIGITS = 15
R_FIT = (
    "a <- commandArgs(TRUE); m <- lm(as.formula(a[1]), read.csv(a[2]));"
    "cat(sprintf('%.17g', c(coef(m), sqrt(diag(vcov(m))))))"
)


def digits(found, certified) -> float:
    """NIST's log relative error of the worst entry: absolute where the value is 0, and 0 for a lost term."""
    errors = np.abs(np.asarray(found) - certified) / np.where(np.equal(certified, 0), 1, np.abs(certified))
    return float(np.log10(1 / np.clip(np.nan_to_num(errors, nan=1).max(), 10.0**-CERTIFIED_DIGITS, 1)))


def ours(formula: str, path: Path) -> np.ndarray:
    """Estimates and standard errors, (2, terms)."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", bh.BetahatWarning)  # two sets are exact fits
        return bh.lm(formula, path).coefficients().select("estimate", "std_error").to_numpy().T


def in_r(rscript: str, formula: str, path: Path) -> np.ndarray:
    """As `ours`, with NaN for a term that R drops."""
    command = [rscript, "-e", R_FIT, formula, path]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return np.array(printed.replace("NA", "nan").split(), dtype=float).reshape(2, -1)


def main(folder: Path) -> None:
    if not (rscript := shutil.which("Rscript")) or not folder.is_dir():
        sys.exit(f"This needs Rscript on the PATH, and NIST's sets in {folder}.")
    print("| Set | Coefficients: betahat | R | Standard errors: betahat | R |\n|---|--:|--:|--:|--:|")
    for name, case in json.loads((folder / "certified.json").read_text(encoding="utf-8")).items():
        path = folder / f"{name}.csv"
        fits = ours(case["formula"], path), in_r(rscript, case["formula"], path)
        cells = [digits(fit[row], case[part]) for row, part in enumerate(("coef", "se")) for fit in fits]
        print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
