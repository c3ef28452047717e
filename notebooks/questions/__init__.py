"""The quiz's questions. Each module `lesson...` lists in `QUESTIONS` functions that draw one from a `Random`."""
