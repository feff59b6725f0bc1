"""Families and links: all that a fit knows about the distribution of its outcome."""

from betahat.families.family import Family, Working, choose_family

__all__ = ["Family", "Working", "choose_family"]
