"""Finds the rows that add up other rows, and so would be counted twice."""
