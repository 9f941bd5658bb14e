"""`python -m outsample` is the `outsample` command."""

from outsample.cli.main import main

if __name__ == "__main__":
    main()
