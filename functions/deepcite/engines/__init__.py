"""Drivers for `ask`. Each does the tasks that `resume` lists, and has no pipeline logic of its own."""
