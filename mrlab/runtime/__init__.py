"""What runs the stages: tasks, settings, counters, workers and the commit."""
