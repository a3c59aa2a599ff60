"""Every cap on reading a file. docs/files.md states them."""

CPU_SECONDS_PER_CALL = 120  # A limit on clock time would fail healthy files on a busy machine.
CLOCK_SECONDS_PER_CALL = 30 * 60  # This ends a parser that hangs idle. Windows has no CPU timer.
IDLE_SECONDS = 300
MEMORY_BYTES = 3 * 2**30
OUTPUT_CHARACTERS = 100_000_000  # of converted text; a text file is bounded by its own size
UNPACKED_BYTES = 500 * 2**20  # of a ZIP-based file, apart from its pictures and films
XML_TAGS = 4_000_000  # in one of its parts
ATTACHMENT_DEPTH = 5  # of e-mails attached to e-mails
PAGES = 20_000
SCANNED_PAGES = 2_000
IMAGE_PIXELS = 200_000_000
