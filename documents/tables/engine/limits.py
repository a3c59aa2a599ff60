"""Every cap on tables and queries. docs/tables.md states them."""

COLUMNS = 2000
CELLS = 100_000_000  # of the rectangle around a sheet's filled cells
TABLES_OF_A_SHEET = 200
SQL_CHARACTERS = 20_000
RESULT_ROWS = 1000
RESULT_BYTES = 4 * 2**20
DOWNLOAD_ROWS = 1_048_575  # what a sheet holds below its header
DOWNLOAD_BYTES = 500 * 2**20

CPU_SECONDS_PER_CALL = 20
CPU_SECONDS_PER_DOWNLOAD = 180
CLOCK_SECONDS_PER_CALL = 300
MEMORY_BYTES = 2 * 2**30
IDLE_SECONDS = 60
THREADS = 2
