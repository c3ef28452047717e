"""Jobs and inputs that the tests of the job view share."""

from mrlab import InlineText, Job

FILES = {"a.txt": "the cat sees the dog\nthe dog runs\n", "b.txt": "a cat runs\n猫 sees 猫\n"}
HOSTILE = "<script>alert(1)</script> </svg> $x^$ &amp; %41 '\" <!--"


def words(offset, line):
    for word in line.split():
        yield word, 1


def add(word, counts):
    yield word, sum(counts)


WORD_COUNT = Job(mapper=words, reducer=add, reducers=2)


def count_words(files=FILES, **changes):
    return WORD_COUNT.replace(**changes).run(InlineText(files))
