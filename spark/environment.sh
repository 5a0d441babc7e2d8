# Sourced by ./dovetail and ./benchmark, with a Spark master as its argument and $root set.
# It gives Java the options that spark-submit would, and keeps a local master off the network.

for package in java.lang java.lang.invoke java.nio java.util sun.nio.ch sun.util.calendar; do
  spark_options+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

if [[ $1 == local* ]]; then
  export SPARK_LOCAL_IP=127.0.0.1
  export SPARK_SCALA_VERSION=2.13
  # Workers want a Spark installation. This one is empty: executors get the driver's class path.
  export SPARK_HOME=$root/spark/target/spark-home
  mkdir -p "$SPARK_HOME/jars"
fi
