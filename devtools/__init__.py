"""The program behind `./dev`."""
