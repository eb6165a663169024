"""`python -m boundary_gate`."""

from boundary_gate.cli import main

if __name__ == "__main__":
    main()
