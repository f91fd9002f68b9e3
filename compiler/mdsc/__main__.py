from mdsc.cli import run

run()
