# Job files are read without librdkafka, and they hold such addresses.
windrow_layer(kafka_address COLD SOURCES address.cpp USES base)

windrow_layer(kafka
  SOURCES
    client.cpp
    cluster.cpp
    consumer.cpp
    heartbeat.cpp
    marker.cpp
    partition_log.cpp
    position.cpp
    producer.cpp
    properties.cpp
    questions.cpp
    sender.cpp
    source.cpp
    topic_sink.cpp
  USES connector kafka_address
  PRIVATE Boost::headers PkgConfig::rdkafka)
