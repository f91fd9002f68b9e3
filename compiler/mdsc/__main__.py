from mdsc.cli import main

main()
