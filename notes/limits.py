from files.limits import MEGABYTE

MAX_TITLE = 200
MAX_TEXT = 2_000_000
MAX_NOTES = 50_000

# Of one import.
MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_FILES = 10_000
MAX_LISTED_FILES = 50_000  # Counting those that are only named in the report.
MAX_UNFINISHED_IMPORTS = 5
