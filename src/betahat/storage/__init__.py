"""What outlives a process: a model as a JSON file, and files of rows with their predictions."""
