"""barrier-sweep, barrier-compare and barrier-plot."""
