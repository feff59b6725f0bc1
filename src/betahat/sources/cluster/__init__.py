"""Dask: frames and files whose rows stay on the workers. Only `client` and `files` need `distributed`."""
