"""Reads from a Word template what a PDF takes over, in the converter's process. All lengths are given in points."""
