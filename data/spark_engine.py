"""An engine for lrtrain: Apache Spark, by pipe. The files must be where every executor sees them.

usage: lrtrain DATA... --engine 'python3 spark_engine.py MASTER'

spark-submit would not pass on the names, which come on standard input.
"""

import os
import sys

from pyspark import SparkContext

names = sys.stdin.read().splitlines()
request = os.environ["LRTRAIN_REQUEST"]
with SparkContext(sys.argv[1], "lrtrain") as spark:
    spark.addFile(request)  # which copies it to each executor's own folder
    part = f"xargs -r -d '\\n' lrtrain part {os.path.basename(request)} --"
    for reply in spark.parallelize(names).pipe(part, {"PATH": os.environ["PATH"]}).collect():
        print(reply)
