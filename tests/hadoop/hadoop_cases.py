"""Seeded random jobs and inputs, on which mrlab and Hadoop must agree."""

import bz2
import gzip
import random
from functools import partial
from itertools import product

MAX_SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
REDUCES = "mapreduce.job.reduces"
COMPRESS = "mapreduce.output.fileoutputformat.compress"
MAP_COMPRESS = "mapreduce.map.output.compress"
CODECS = {"deflate": "Default", "gzip": "Gzip", "bzip2": "BZip2", "snappy": "Snappy", "lz4": "Lz4"}
"""Hadoop cannot run zstd without its native library."""
KINDS = [("none", None), *product(["record", "block"], CODECS)]
TYPES = [
    "Text", "IntWritable", "LongWritable", "VIntWritable", "VLongWritable", "FloatWritable", "DoubleWritable",
    "BooleanWritable", "BytesWritable", "NullWritable",
]  # fmt: skip
METADATA = {"made by": "a test", "语言": "中文"}
WORDS = "a I to map key sort spill Reduce shuffle naïve Zürich 分区 排序 合并 😀 ｚ x1 42".split()  # noqa: SIM905


def java_class(codec):
    return f"org.apache.hadoop.io.compress.{CODECS[codec]}Codec"


def lines(rng, count, most=6):
    return [" ".join(rng.choices(WORDS, k=rng.randint(0, most))) for _ in range(count)]


def text(rng, count, ends=None):
    """Lines with one kind of line end or a mix, sometimes a BOM, sometimes no last end."""
    ends = ends or rng.choice([["\n"], ["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
    body = "".join(line + rng.choice(ends) for line in lines(rng, count))
    bom = "\ufeff" if rng.random() < 0.15 else ""
    return (bom + body + rng.choice(["", "last"])).encode()


def texts(rng, most_files=3, most_lines=12):
    return {f"f{i}.txt": text(rng, rng.randint(0, most_lines)) for i in range(rng.randint(1, most_files))}


def case(job, files, conf, input_format="text", output_format="text", **extra):
    return dict(
        job=job, input_format=input_format, output_format=output_format, conf=conf, files=files, **extra
    )


def line_edges(rng):
    return case("identity", texts(rng, 2, 7), {MAX_SPLIT: rng.randint(7, 60), REDUCES: 0})


def split_size(rng):
    conf = {"fs.local.block.size": rng.randint(30, 120), REDUCES: 0}
    if rng.random() < 0.5:
        conf["mapreduce.input.fileinputformat.split.minsize"] = rng.randint(10, 200)
    if rng.random() < 0.5:
        conf[MAX_SPLIT] = rng.randint(30, 200)
    return case("identity", texts(rng), conf)


def listing(rng):
    names = [
        "a.txt",
        "B.txt",
        "_logs",
        ".hidden",
        "with space.txt",
        "数据.txt",
        "sub/c.txt",
        "sub/_x",
        "_tmp/d.txt",
    ]
    files = {name: text(rng, 3) for name in ["z.txt", *rng.sample(names, 5)]} | {"empty.txt": b""}
    recursive = rng.choice(["true", "true", "false"])
    return case(
        "identity", files, {"mapreduce.input.fileinputformat.input.dir.recursive": recursive, REDUCES: 0}
    )


def delimiter(rng):
    mark = rng.choice(["|", "<>", "\n\n", "</r>", "。", "\r\n"])
    # Hadoop can read a record twice where a delimiter overlaps itself, so no blank paragraphs.
    records = [line or "x" * (mark == "\n\n") for line in lines(rng, 8, 3)]
    body = mark.join(records) + rng.choice(["", mark, mark[0]])
    conf = {"textinputformat.record.delimiter": mark, MAX_SPLIT: rng.randint(8, 40), REDUCES: 0}
    return case("identity", {"f.txt": body.encode()}, conf)


def compressed_text(rng):
    suffix, pack = rng.choice([(".gz", gzip.compress), (".bz2", bz2.compress)])
    files = {"plain.txt": text(rng, 9), "packed.txt" + suffix: pack(text(rng, 30))}
    return case("wordcount", files, {MAX_SPLIT: 64 if suffix == ".gz" else 4096, REDUCES: 2}, print=True)


def key_value(rng):
    mark = rng.choice(["\t", ",", " ", ";"])
    body = "".join(mark.join(rng.choices([*WORDS, ""], k=rng.randint(1, 3))) + "\n" for _ in range(12))
    conf = {MAX_SPLIT: rng.randint(20, 90), REDUCES: 0}
    if mark != "\t":
        conf["mapreduce.input.keyvaluelinerecordreader.key.value.separator"] = mark
    return case("identity", {"f.txt": body.encode()}, conf, "keyvalue")


def n_line(rng):
    conf = {"mapreduce.input.lineinputformat.linespermap": rng.randint(1, 5), REDUCES: 0}
    # Hadoop reads a blank first line twice when N is 1, so every file starts with a word.
    files = {name: b"first" + data for name, data in texts(rng, 2, 9).items()}
    return case("identity", files | {"empty.txt": b""}, conf, "nline")


def fixed_length(rng):
    width = rng.randint(1, 13)
    data = rng.randbytes(width * rng.randint(1, 14) + (rng.random() < 0.15))
    conf = {"fixedlengthinputformat.record.length": width, MAX_SPLIT: rng.randint(9, 70), REDUCES: 0}
    return case("identity", {"f.bin": data}, conf, "fixed")


def combine_files(rng):
    conf = {REDUCES: 0} | ({MAX_SPLIT: rng.randint(40, 300)} if rng.random() < 0.85 else {})
    return case("identity", texts(rng, 7) | {"g.txt": text(rng, 4)}, conf, "combine")


def word_count(rng):
    job = rng.choice(["wordcount", "wordcount-combiner"])
    return case(job, texts(rng, 3, 25), {MAX_SPLIT: rng.randint(100, 400), REDUCES: rng.randint(1, 7)})


def partitioner(rng):
    return case("wordcount-by-length", {"f.txt": text(rng, 20)}, {REDUCES: rng.randint(1, 5)})


def drawn(rng, type):
    """A value of this type, as the text that both sides parse."""

    def whole(bits):
        return rng.choice([-(2**bits), 2**bits - 1, -113, 128, rng.getrandbits(bits) >> rng.randrange(bits)])

    def real():
        odd = ["NaN", "Infinity", "-Infinity", "-0.0", "0.0", 1e7, 1e-3, 2.5e-5]
        return rng.choice([rng.randint(-999, 999) / 8, round(rng.uniform(-9, 9), 2), rng.choice(odd)])

    draw = {
        "IntWritable": lambda: whole(31), "VIntWritable": lambda: whole(31),
        "LongWritable": lambda: whole(63), "VLongWritable": lambda: whole(63),
        "DoubleWritable": real, "FloatWritable": real,
        "BooleanWritable": lambda: rng.choice(["true", "false"]),
        "BytesWritable": lambda: rng.randbytes(rng.randint(0, 3)).hex(),
        "Text": lambda: "".join(rng.choices(WORDS, k=rng.choice([0, 1, 2, 60]))),
        "NullWritable": lambda: "",
    }  # fmt: skip
    return str(draw[type]())


def key_types(rng, type, output_format):
    body = "".join(drawn(rng, type) + "\n" for _ in range(60))
    conf = {"case.key.type": type, REDUCES: rng.randint(2, 5)}
    return case("count-keys", {"f.txt": body.encode()}, conf, output_format=output_format)


def composite_keys(rng, job):
    body = "".join(f"{rng.choice(WORDS)}\t{rng.randint(-5, 99)}\n" for _ in range(60))
    return case(job, {"f.txt": body.encode()}, {MAX_SPLIT: rng.randint(120, 500), REDUCES: rng.randint(1, 4)})


def sort_lines(rng):
    return case("sort-lines", texts(rng, 3, 20), {MAX_SPLIT: 150, REDUCES: rng.randint(1, 3)})


def total_order(rng, frequency):
    keys = rng.sample([f"{word}{number}" for word in WORDS for number in range(20)], rng.randint(100, 200))
    files = {name: "".join(f"{key}\tv\n" for key in keys[at::2]).encode() for at, name in enumerate("ab")}
    conf = {"case.frequency": frequency, MAX_SPLIT: rng.randint(300, 900), REDUCES: rng.randint(2, 7)}
    return case("total-order", files, conf, "keyvalue")


def compressed_output(rng, codec):
    conf = {COMPRESS: "true", COMPRESS + ".codec": java_class(codec), REDUCES: 20}  # Some parts are empty.
    return case("wordcount", {"f.txt": text(rng, 30)}, conf)


def compressed_sequence_output(rng, compression, codec):
    conf = {
        COMPRESS: "true", COMPRESS + ".codec": java_class(codec), COMPRESS + ".type": compression.upper(),
        "io.seqfile.compress.blocksize": 60, REDUCES: 2,
    }  # fmt: skip
    return case("wordcount", {"f.txt": text(rng, 30)}, conf, output_format="sequence")


def compressed_map_output(rng, codec):
    conf = {MAP_COMPRESS: "true", MAP_COMPRESS + ".codec": java_class(codec), MAX_SPLIT: 700, REDUCES: 12}
    return case("wordcount", {"f.txt": text(rng, 100)}, conf)


def sequence_file(rng, name, compression, codec, types, records):
    """A file for Hadoop to write."""
    return dict(
        name=name, compression=compression.upper(), codec=java_class(codec or "deflate"), types=types,
        records=records, metadata=METADATA, sync_interval=rng.choice([60, 2000]), block_size=rng.choice([100, 4000]),
    )  # fmt: skip


def typed_records(rng):
    """For each Writable as a key, and the next as the value: (types, records as text)."""
    for types in zip(TYPES, TYPES[1:] + TYPES[:1]):
        yield types, [[drawn(rng, type) for type in types] for _ in range(12)]


def long_records(rng):
    """Enough for several splits. The last value is longer than any codec's buffer."""
    records = [[f"{number:04}", rng.randbytes(100).hex()] for number in range(1500)]
    return ("Text", "Text"), [*records, ["long", rng.randbytes(999).hex() * 300]]


def their_types(rng, compression, codec):
    contents = enumerate(typed_records(rng))
    files = [
        sequence_file(rng, f"{number}.seq", compression, codec, *content) for number, content in contents
    ]
    return dict(files={}, conf={}, hadoop_writes=files, print=True)


def their_splits(rng, compression, codec):
    types, records = long_records(rng)
    files = [
        sequence_file(rng, f"{len(some)}.seq", compression, codec, types, some) for some in (records, [])
    ]
    return case("identity", {}, {MAX_SPLIT: 102_400, REDUCES: 0}, "sequence", hadoop_writes=files, print=True)


def identity_keeps_types(rng):
    types = "FloatWritable", "VIntWritable"
    file = sequence_file(
        rng, "0.seq", "none", None, types, [[drawn(rng, type) for type in types] for _ in range(20)]
    )
    return case("identity", {}, {REDUCES: 0}, "sequence", hadoop_writes=[file])


def map_file(rng, compression):
    records = [[f"{number:03}", line] for number, line in enumerate(lines(rng, 300, 1))]
    file = sequence_file(rng, "words", compression, None, ("Text", "Text"), records) | {"map_file": True}
    return case("identity", {}, {REDUCES: 0}, "sequence", hadoop_writes=[file])


def pack_files(rng):
    sizes = [0, 1, 90, 700, 700, 40_000]
    files = {
        f"file{i}.bin": rng.randbytes(10) * (rng.choice(sizes) // 10) + b"!" * (i % 2)
        for i in range(rng.randint(2, 14))
    }
    return case("pack", files, {MAX_SPLIT: 500, REDUCES: rng.randint(1, 3)}, "whole", "sequence")


def spills(rng, job, count, merge_factor):
    """About 33,000 of these words fill the smallest buffer that Hadoop allows."""
    page = "".join(" ".join(rng.choices(WORDS, k=10)) + "\n" for _ in range(100))
    conf = {"mapreduce.task.io.sort.mb": 1, "mapreduce.task.io.sort.factor": merge_factor, REDUCES: 2}
    return case(job, {"f.txt": page.encode() * (33 * count - 16)}, conf)


def random_cases(seed, repeats, large):
    """For each name, a function that makes the case. Those that have no variants come `repeats` times."""
    plain = [
        line_edges, split_size, listing, delimiter, compressed_text, key_value, n_line, fixed_length,
        combine_files, word_count, partitioner, sort_lines, pack_files,
    ]  # fmt: skip
    variants = {
        key_types: product(TYPES[:-1], ["text", "sequence"]),
        composite_keys: product(["secondary-sort", "count-orders"]),
        total_order: product([1, 0.3, 0.1]),
        compressed_output: product(CODECS),
        compressed_sequence_output: KINDS[1:],
        compressed_map_output: product(CODECS),
        their_types: KINDS,
        their_splits: KINDS if large else [],
        identity_keeps_types: [()],
        map_file: product(["none", "record", "block"]),
        spills: [("wordcount-combiner", 2, 10), ("wordcount-combiner", 3, 10), ("wordcount", 6, 3)],
    }
    calls = [(kind, (), [number]) for kind in plain for number in range(repeats)]
    calls += [(kind, variant, variant) for kind, some in variants.items() for variant in some]
    named = {"-".join(map(str, [kind.__name__, *label])): (kind, variant) for kind, variant, label in calls}
    return {
        name: partial(kind, random.Random(f"{seed}/{name}"), *variant)
        for name, (kind, variant) in named.items()
    }
