"""betahat's speed and memory beside its peers: `python -m benchmarks --help`.

A suite is a module whose `cases(options)` yields `Race`s and `Budget`s. `cases.py` runs them,
`contenders.py` holds the stopwatch, `problems.py` the data, and `solvers.py` the peers' fits.
"""
