"""python on_spark.py JOB IN OUT"""

import sys
from operator import add

from pyspark import SparkConf, SparkContext

name, source, output = sys.argv[1:]
conf = SparkConf().setMaster("local[*]").set("spark.ui.enabled", "false")
spark = SparkContext(
    conf=conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1")
)
if name == "count":
    counts = spark.textFile(source).flatMap(str.split).map(lambda word: (word, 1)).reduceByKey(add, 2)
    counts.map(lambda pair: f"{pair[0]}\t{pair[1]}").saveAsTextFile(output)
elif name == "sort":
    lines = spark.textFile(source).map(lambda line: (line, None))
    lines.repartitionAndSortWithinPartitions(2).keys().saveAsTextFile(output)
else:
    files = spark.binaryFiles(source).map(lambda file: (file[0].rpartition("/")[2], bytearray(file[1])))
    files.repartitionAndSortWithinPartitions(2).saveAsSequenceFile(output)
