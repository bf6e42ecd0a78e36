#!/bin/sh
# The manual's recipe for Apache Spark, on a cluster of two executors on the loopback address.
# usage: spark.sh LRTRAIN
. tests/engines/lib.sh
trap 'rm -rf "$WORK"' EXIT

deal "$WORK/parts" a.csv 'b c.csv' d.csv e.csv
export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost SPARK_WORKER_DIR="$WORK/workers"
lrtrain "$WORK"/parts/* -y body_mass_g --robust --json -q >local.json
lrtrain "$WORK"/parts/* -y body_mass_g --robust --json --engine \
    "${PYTHON:-python3} '$ROOT/data/spark_engine.py' 'local-cluster[2,1,1024]' 2>>spark.log" >remote.json ||
    fail "$(tail -n 30 spark.log)"
agree local.json remote.json
echo 'ok a fit on Spark matches the local one'
