"""What cases run on: a worker for each device profile, with its instruments."""
