"""What happened in a run, as plain data. Every picture is drawn from this."""
