"""The sizes past which input is refused."""

MIB = 1 << 20

SOURCE_BYTES = 10 * MIB
TEXT_BYTES = 50 * MIB  # an output, or any value
DEPTH = 64  # blocks, expressions, imports and YAML collections
CALL_DEPTH = 128
STEPS = 5_000_000  # loop passes plus calls, in one output
YAML_NODES = 200_000  # with aliases expanded
OUTPUTS = 200_000
DIGITS = 4000  # of one integer; converting longer ones takes quadratic time
ERRORS_PER_FILE = 100
