"""A whole run: which cases it takes, their results, and its report. Nothing here needs pytest."""
