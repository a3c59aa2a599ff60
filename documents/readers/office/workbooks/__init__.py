"""Excel files: xlsx, xlsb and xls."""
