"""Where rows come from: frames, files and clusters, each able to map a function over blocks and merge."""
