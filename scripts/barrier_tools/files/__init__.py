"""Reads the files that barrier-bench, barrier-run and barrier-sweep write."""
