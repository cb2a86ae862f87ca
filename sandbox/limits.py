"""What one job may use, and what it is told when it asks for more."""

MB = 1024 * 1024

PROCESSES = 32
THREADS = 256
OPEN_FILES = 256
SCRATCH_BYTES = 256 * MB
SCRATCH_ENTRIES = 5_000
CODE_BYTES = 1 * MB
OUTPUT_BYTES = 1 * MB
MESSAGE_BYTES = 16 * MB
MESSAGE_ITEMS = 1_000_000
NAMED_VALUES = 10_000
ERROR_CHARACTERS = 10_000
REQUEST_BYTES = 256 * MB
NESTING = 40
FIGURES = 20
FILES = 20
NOTES = 20
NOTE_CHARACTERS = 1_000
ATTACHMENT_BYTES = 64 * MB
DATA_CALLS = 1_000

TOO_MANY_PROCESSES = f"The job started too many processes or threads. The limits are {PROCESSES} and {THREADS}."
SCRATCH_FULL = f"The scratch folder is full. It holds {SCRATCH_BYTES // MB} MB in {SCRATCH_ENTRIES:,} files."
TOO_MUCH_OUTPUT = f"The job printed too much output. The limit is {OUTPUT_BYTES // MB} MB: print a summary."
TOO_MANY_FIGURES = f"The job drew too many figures. The limit is {FIGURES}."
TOO_MANY_FILES = f"The job left too many files. The limit is {FILES}: keep working files in the temporary folder."
ATTACHMENTS_TOO_LARGE = f"The job's figures and files are too large. The limit is {ATTACHMENT_BYTES // MB} MB in all."
RESULT_TOO_LARGE = (
    f"The result is too large. The limits are {MESSAGE_BYTES // MB} MB and {MESSAGE_ITEMS:,} items: "
    "return a summary, or save a file."
)
TOO_MANY_NAMES = f"The result has more than {NAMED_VALUES:,} named values or columns. Return one long DataFrame."
TOO_MANY_DATA_CALLS = f"The job asked for data too often. The limit is {DATA_CALLS:,} calls."


def out_of_memory(memory_mb: int) -> str:
    return f"The job ran out of memory. The limit is {memory_mb:,} MB: work in smaller pieces."


class Refused(Exception):
    """The job asked for something that it cannot have. The message needs no traceback."""
