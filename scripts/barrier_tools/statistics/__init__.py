"""Figures across launches, winners, and comparisons between sets of launches."""
