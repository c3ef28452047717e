"""What a user holds: a `Job`, its settings and inputs, and the `Run` that it gives."""
