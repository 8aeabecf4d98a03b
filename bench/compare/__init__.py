"""Measures tracezoom beside XProf and against its floors. `./run compare` runs it."""
