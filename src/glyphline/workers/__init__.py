"""Threads, processes and Ray actors, under `read`, `batch` and `serve`."""
