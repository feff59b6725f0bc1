"""The figures of a worked solution and how many digits each needs. There is no language here."""
