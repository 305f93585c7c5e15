"""The public face: `Model`, and the functions that make one."""
