"""One module for each thing that a user does. Each runs the packages below it, from the inputs to the outputs."""
