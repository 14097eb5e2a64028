MEGABYTE = 1024 * 1024

# Of one file.
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_PAGES = 5_000  # Or slides, or chapters.
MAX_ROWS = 500_000  # Of all its sheets.
MAX_CHARACTERS = 30_000_000
MAX_UNPACKED_BYTES = 500 * MEGABYTE  # Office files and books are zips too.
MAX_ZIPPED_FILES = 2_000
MAX_DEPTH = 3  # A file in a zip in an email is at depth 2.
MAX_PATH = 500
MAX_SECONDS = 180
MAX_MEMORY = 2048 * MEGABYTE

READERS_AT_ONCE = 4  # For each process of the site.
