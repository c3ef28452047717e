"""A view for each phase of a job. `mrlab.show` is their public face."""
