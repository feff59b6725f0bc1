"""The `betahat` command beside the short scripts that do its job with a peer, as whole processes."""

import json
import sys
from pathlib import Path

import polars as pl

from benchmarks.cases import Field
from benchmarks.contenders import Contender, betahat_command, process, rscript, run
from benchmarks.problems import Problem
from benchmarks.solvers import LARGE, SAME_COEFFICIENTS

# Each is given the CSV and the formula, and ends by printing the coefficients with the intercept last.
STATSMODELS = """
import sys, pandas, statsmodels.formula.api as smf
fit = smf.{model}(sys.argv[2], pandas.read_csv(sys.argv[1])).fit()
print(fit.summary())
print([*fit.params.iloc[1:], float(fit.params.iloc[0])])
"""
R = (
    "a <- commandArgs(TRUE); fit <- {model}(as.formula(a[2]), data = read.csv(a[1]){family}); summary(fit);"
    "cat('[', paste(c(coef(fit)[-1], coef(fit)[1]), collapse = ','), ']')"
)
POLARS_DS_LM = """
import sys, polars, polars_ds
frame = polars.read_csv(sys.argv[1])
fit = polars_ds.lin_reg(*frame.columns[1:], target="y", add_bias=True, solver="cholesky", singular_x_tol=0.0)
print(frame.select(fit).item().to_list())
"""
POLARS_DS_LOGIT = """
import sys, numpy, polars, polars_ds.linear_models
frame = polars.read_csv(sys.argv[1])
fit = polars_ds.linear_models.GLM(add_bias=True, family="binomial")
fit.fit(frame.drop("y").to_numpy(order="c"), frame.select("y").cast(float).to_numpy())
print(numpy.append(fit.coeffs(), fit.bias()).tolist())
"""


def whole_process(problem: Problem, folder: Path, bare_fits: bool = True) -> Field:
    """From a CSV of numbers to a printed summary. `bare_fits` adds a peer that prints only coefficients."""
    path = folder / "data.csv"
    problem.frame.write_csv(path)
    linear, large = problem.kind == "lm", problem.frame.height > 10 * LARGE
    command = [betahat_command(), problem.kind, path, problem.formula]

    def coefficients(_: str) -> pl.DataFrame:
        rows = json.loads(run(*command, "--json"))["coefficients"]
        return pl.DataFrame(rows).select("term", "estimate", "std_error")

    def script(name: str, code: str, slow: bool = False) -> Contender:
        return process(name, lambda: [sys.executable, "-c", code, path, problem.formula], slow=slow)

    r_code = (
        R.format(model="lm", family="") if linear else R.format(model="glm", family=", family = binomial")
    )
    peers = [
        script("statsmodels", STATSMODELS.format(model="ols" if linear else "logit"), large),
        process("R script", lambda: [rscript(), "-e", r_code, path, problem.formula], slow=large),
    ]
    if bare_fits:
        peers.insert(0, script("polars-ds", POLARS_DS_LM if linear else POLARS_DS_LOGIT))
    return Field(process("betahat", lambda: command, coefficients), peers, SAME_COEFFICIENTS)
