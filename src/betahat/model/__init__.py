"""The fitted model that users hold. Each file is one group of its methods, which only delegate."""

from betahat.model.model import Model

__all__ = ["Model"]
