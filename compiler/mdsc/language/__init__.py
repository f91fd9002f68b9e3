"""The .mds language: source -> syntax tree -> linked module -> text."""
