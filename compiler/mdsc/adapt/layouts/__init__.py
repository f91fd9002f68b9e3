"""Layouts write a prompt, or settings, in a host's format."""
