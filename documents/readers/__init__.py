"""Turns files into text. `client`, `plain` and `results` are light; the parsers load only in the child process."""
