"""Plots of a fitted model. matplotlib is imported when the first one is drawn."""

from betahat.report.plots.kinds import KINDS, caption, kinds_for, plot
from betahat.report.plots.request import Options

__all__ = ["KINDS", "Options", "caption", "kinds_for", "plot"]
