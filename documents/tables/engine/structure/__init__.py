"""Finds the tables on a sheet, and what each of their rows is for."""
