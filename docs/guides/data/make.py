"""Writes the guides' data beside this file. The loans are simulated: no row is a real person."""

from pathlib import Path

import numpy as np
import polars as pl

HERE = Path(__file__).parent
BIRTHWT = HERE.parents[2] / "tests" / "oracle" / "data" / "birthwt.csv"
SEED = 2024
KILOGRAMS_PER_POUND = 0.45359237
REGION_EFFECTS = {"Central": 0.0, "Coast": 0.5, "Mountains": -0.3}


def births() -> pl.DataFrame:
    """Hosmer and Lemeshow's birth weights, from R's MASS package, in Spanish and in kilograms."""

    def yes(condition: pl.Expr) -> pl.Expr:
        return pl.when(condition).then(pl.lit("sí")).otherwise(pl.lit("no"))

    return pl.read_csv(BIRTHWT).select(
        bajo_peso=yes(pl.col("low") == 1),
        edad="age",
        peso_madre=(pl.col("lwt") * KILOGRAMS_PER_POUND).round(1),
        raza=pl.col("race").replace_strict({"white": "blanca", "black": "negra", "other": "otra"}),
        fuma=yes(pl.col("smoke") == "yes"),
        hipertensión=yes(pl.col("ht")),
    )


def loans(rows: int) -> pl.DataFrame:
    """Loans whose defaults follow a known logistic model."""
    random = np.random.default_rng(SEED)
    income = random.lognormal(10.6, 0.45, rows).round(-2)
    debt, late = random.beta(2, 4, rows).round(2), random.poisson(0.6, rows)
    region = random.choice(list(REGION_EFFECTS), rows)
    eta = 8.9 - 1.2 * np.log(income) + 3.5 * debt + 0.7 * late + [REGION_EFFECTS[name] for name in region]
    return pl.DataFrame(
        {
            "id": [f"{number:05}" for number in range(1, rows + 1)],
            "income": income.astype(int),
            "debt_ratio": debt,
            "late_payments": late,
            "region": region,
            "default": np.where(random.logistic(size=rows) < eta, "yes", "no"),
        }
    )


if __name__ == "__main__":
    births().write_excel(HERE / "nacimientos.xlsx", worksheet="nacimientos", autofit=True, float_precision=1)
    simulated = loans(1520)
    simulated[:1000].write_csv(HERE / "loans.csv")
    simulated[1000:1500].write_csv(HERE / "holdout.csv")
    applicants = simulated[1500:].drop("default")
    applicants[2, "income"], applicants[3, "region"] = None, "Islands"  # two rows that cannot be scored
    applicants.write_csv(HERE / "applicants.csv")
