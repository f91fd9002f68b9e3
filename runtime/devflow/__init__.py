"""The program that the devflow kit's prompts and hooks call."""
