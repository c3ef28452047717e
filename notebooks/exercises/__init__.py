"""The course's exercises. Each module `lessonNN` lists its own in `EXERCISES`; the questions are in the notebooks."""
