"""What a `Process` runs."""

from mrlab.judge.process import serve

if __name__ == "__main__":
    serve()
