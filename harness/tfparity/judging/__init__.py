"""Running one case on a worker, and judging it. Nothing here needs pytest."""
