"""Maths: a subset of LaTeX is read into a small tree, which becomes plain text, MathML, OMML or LaTeX.

Numbers, users' names and matrices join the tree as nodes, so they never pass through a parser.
"""
