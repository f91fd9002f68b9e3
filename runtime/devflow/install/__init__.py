"""Putting the kit into a home folder, examining it there, and taking it out again."""
