"""Which names say that their value is a secret."""

import re

# The parts of a snake, kebab or camel case name: `APIKey2` is API, Key and 2.
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")

# Matched against a name's words, in lower case with spaces between them. PGPASSWORD and authtoken
# are single words, so most may end a word. Alone, `pass` and PWD mean something else.
_SECRET_WORDS = re.compile(
    r"(?:secret|token|password|passwd|passphrase|credential"
    r"|(?:api|private|secret|access|account) ?key)s?\b"
    r"|\bauth\b| (?:pass|pwd)$"
)

# Every secret name holds one of these, so a search can pass over all other names at C speed.
HINT = "(?i:secret|token|pass|pwd|credential|key|auth)"


def is_secret_name(name: str) -> bool:
    """Whether a key or variable is named like a secret: `GH_TOKEN` is, and `author` is not."""
    return _SECRET_WORDS.search(" ".join(WORD.findall(name)).lower()) is not None
