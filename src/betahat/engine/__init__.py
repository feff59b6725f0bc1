"""The fit: passes over a design, least squares, the one Newton loop, rank and separation."""
