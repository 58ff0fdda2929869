"""barrier-sweep, barrier-compare and barrier-plot.

Each part uses only those above it in this list:

  cli.py        starting, failing and printing
  files/        reading result files and a sweep's folder
  statistics/   figures across launches, winners, comparisons and the gate
  reports/      sentences and tables
  sweep/, plot/, compare.py   the three tools
  quickstart.py               the measuring part of scripts/quickstart
"""
