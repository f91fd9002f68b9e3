"""The first lines by which the kit recognises comments that it has already posted."""

from devflow.tracker import facts

_NUMBER = "(0|[1-9][0-9]{0,8})"
_WORDS = r"[0-9A-Za-z]+([.-][0-9A-Za-z]+)*"  # never `--`, which could end an HTML comment
_VERSION = rf"v?{_NUMBER}\.{_NUMBER}\.{_NUMBER}(-{_WORDS})?(\+{_WORDS})?"
_WAVE_ID = r"[0-9A-Za-z]+([._:-][0-9A-Za-z]+)*"
_MOST_LENGTH = 64


class BadValue(Exception):
    """Its message is the line to report."""


def build(kind: str, value: str, provider: facts.Provider) -> str:
    short = len(value) <= _MOST_LENGTH
    if kind == "shipped":
        if not (short and facts.matches(_VERSION, value)):
            raise BadValue(facts.degraded(facts.reason("malformed_version")))
        value = value.removeprefix("v")
    elif kind == "wave":
        if not (short and facts.matches(_WAVE_ID, value)):
            raise BadValue(
                f"FAILED (a wave id is at most {_MOST_LENGTH} letters and digits, "
                "which single . _ : or - may join)"
            )
    elif ref := provider.parse(value):
        value = ref
    else:
        raise BadValue(facts.degraded(facts.reason("no_refs", p=provider.id)))
    return facts.fill(provider.facts["markers"][kind], value=value)
