"""Turns files into text. `plain` and `results` are light; the parsers load only in the child process."""
