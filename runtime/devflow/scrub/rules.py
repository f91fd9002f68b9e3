"""Every kind of secret, in the order in which they are looked for.

No pattern may read far and then fail, from many starts in one stretch of text: each is bounded,
can start only where a run starts, or stops at the next place where it could start.
"""

import re
from collections.abc import Callable, Iterator

from devflow.scrub.assignments import find_assigned, find_mentioned
from devflow.scrub.private_keys import find_private_keys
from devflow.scrub.values import MARKER, Span, is_placeholder, is_random, is_reference, is_wordy

Finder = Callable[[str], Iterator[Span]]


def _matches(clue: str, pattern: str, accept: Callable[[str], bool] = bool) -> Finder:
    """Finds a pattern, or its group if it has one. Most texts lack the clue, which every match
    holds, and then the pattern is not even compiled. An empty clue is in every text."""

    def find(text: str) -> Iterator[Span]:
        if clue in text:
            for match in re.finditer(pattern, text, re.ASCII):
                if accept(match[match.lastindex or 0]):
                    yield match.span(match.lastindex or 0)

    return find


def _is_password(value: str) -> bool:
    stand_in = r"(?i)pass(?:word|wd)?|pwd|x+|%s|\{[\w.]*\}|%\(\w+\)s|\$\(.*"
    return not (is_placeholder(value) or re.fullmatch(stand_in, value))


def _is_credential(value: str) -> bool:
    """In a header with a scheme, all but code and words such as YOUR_TOKEN is the real thing."""
    return not is_reference(value) and (not is_wordy(value) or any(map(str.isdigit, value)))


def _holds_a_token(value: str) -> bool:
    return any(is_random(part) and not is_reference(part) for part in re.split("[=; ]", value))


# The start of a word, also after an escaped line break, a URL escape or a terminal colour.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[0-9\[]m))"
# The branch sk-12-fix-the-login-page, and a kind of SSH public key.
_NOT_A_KEY = r"[0-9]{1,6}(?:-[a-z]{1,15}){2,12}+(?![\w-])|ecdsa-sha2-nistp"

_PUTTY_KEY = r"Private-Lines: \d++\s++((?:[\w+/=]++\s++)*[\w+/=]++)(?!-)"
_URL_PASSWORD = (
    rf"""://(?:{MARKER}|[^\s:/?#"<>\[]{{0,256}}+):"""
    r"""(?![0-9]{1,5}[/?#,;)\]'\\]|//[^\s@:]*+:)"""  # not a port, nor a URL within a URL
    r"""((?:(?!://)[^\s@"`])++(?:@[^\s@/"'`,]*+(?=@))*+)@(?!sha256:)(?=[\w\[$<{])"""
)
_CURL_PASSWORD = (
    r"""curl\b(?:[^\n]|(?<=\\)\n|(?<=\\\r)\n){0,300}?[ ](?:-u|--user)[ =]?["']?"""
    rf"""(?:{MARKER}|[^\s:"'\[]{{1,100}}+):([^\s"'`]++)"""
)
_HEADER = r"""(?i:authorization)[\\"'`*\]]{0,4}+[ \t]{0,9}+(?:=>|[:=,])[ \t\\"'`*]{0,9}+"""
_SCHEME = r"(?i:bearer|basic|token|api-?key|bot|negotiate|ntlm|oauth|ssws)[ ]++"
_CREDENTIAL = r"([\w.~+/:-]{7,}[\w+/-]=*+)"

RULES: list[tuple[str, Finder]] = [
    ("private-key", find_private_keys),
    ("private-key", _matches("Private-Lines", _PUTTY_KEY)),
    ("github-pat", _matches("github_pat_", r"github_pat_\w{20,}")),
    ("github-token", _matches("gh", r"gh[pousr]_[A-Za-z0-9]{20,}")),
    ("aws-key", _matches("IA", rf"(?=A[KS]IA){_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])")),
    ("slack-token", _matches("xox", r"xox[abprs]-[A-Za-z0-9-]{10,}")),
    ("slack-token", _matches("xapp-", r"xapp-[0-9]-[A-Za-z0-9-]{20,}")),
    ("slack-token", _matches("hooks.slack.com", r"hooks\.slack\.com/[a-z]+/(T[\w/]{30,})")),
    ("api-key", _matches("sk-", rf"(?=sk-){_START}sk-(?!{_NOT_A_KEY})[\w-]{{16,}}")),
    ("google-api-key", _matches("AIza", r"AIza[\w-]{35,}")),
    ("atlassian-token", _matches("ATATT", r"ATATT[\w=-]{16,}")),
    ("linear-token", _matches("lin_", r"lin_(?:api|oauth)_[A-Za-z0-9]{16,}")),
    ("gitlab-token", _matches("glpat-", r"glpat-[\w-]{20,}(?:\.[\w-]+)*")),
    ("stripe-key", _matches("k_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{20,}")),
    ("npm-token", _matches("npm_", r"npm_[A-Za-z0-9]{36,}")),
    ("pypi-token", _matches("pypi-AgE", r"pypi-AgE[\w-]{20,}")),
    ("huggingface-token", _matches("hf_", rf"(?=hf_){_START}hf_[A-Za-z0-9]{{34,}}")),
    ("jwt", _matches(".eyJ", r"eyJ(?:(?!eyJ)[\w-]){8,}+\.eyJ[\w-]{8,}+(?:\.[\w-]++)?")),
    ("url-password", _matches("@", _URL_PASSWORD, _is_password)),
    ("url-password", _matches("@", r"https?://([\w-]{20,}+)@", is_random)),
    ("url-password", _matches("curl", _CURL_PASSWORD, _is_password)),
    ("authorization", _matches("", _HEADER + _SCHEME + _CREDENTIAL, _is_credential)),
    ("authorization", _matches("", f"(?:{_HEADER}|(?i:bearer) ){_CREDENTIAL}", _holds_a_token)),
    (
        "cookie",
        _matches("ookie: ", r"""[Cc]ookie: ([\w.-]{1,80}+=[^\r\n"'`\\]++)""", _holds_a_token),
    ),
    ("secret-assignment", find_assigned),
    ("secret-assignment", find_mentioned),
]
