"""`python -m wordfield`."""

from wordfield.cli.main import main

main()
