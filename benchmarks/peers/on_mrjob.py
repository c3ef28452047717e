"""python on_mrjob.py --job JOB -r RUNNER IN -o OUT"""

from mrjob.job import MRJob
from mrjob.protocol import TextProtocol, TextValueProtocol
from mrjob.step import MRStep


class Jobs(MRJob):
    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--job")

    def steps(self):
        if self.options.job == "count":
            return [MRStep(mapper=self.words, combiner=self.add, reducer=self.total)]
        return [MRStep(mapper=self.line_as_key, reducer=self.each)]

    def output_protocol(self):
        return TextProtocol() if self.options.job == "count" else TextValueProtocol()

    def words(self, key, line):
        for word in line.split():
            yield word, 1

    def add(self, word, counts):
        yield word, sum(counts)

    def total(self, word, counts):
        yield word, str(sum(counts))

    def line_as_key(self, key, line):
        yield line, None

    def each(self, line, values):
        for _ in values:
            yield None, line


if __name__ == "__main__":
    Jobs.run()
