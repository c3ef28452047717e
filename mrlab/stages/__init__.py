"""The stages of a MapReduce job, a file each, in plain Python."""
