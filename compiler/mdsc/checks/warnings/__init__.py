"""Warnings: what compiles, and is probably not what its author meant."""

from mdsc.checks.warnings.files import file_warnings
from mdsc.checks.warnings.project import CODES, WarningCheck

__all__ = ["CODES", "WarningCheck", "file_warnings"]
