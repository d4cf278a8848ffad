# From the project's top folder: docker build -f examples/numaflow/Dockerfile -t windrow:latest .

FROM debian:12 AS build
WORKDIR /windrow
COPY scripts scripts
RUN scripts/setup build
COPY CMakeLists.txt CMakePresets.json ./
COPY bench bench
COPY cmake cmake
COPY include include
COPY proto proto
COPY src src
RUN cmake --preset release && cmake --build --preset release --target windrow

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
      libabsl20220623 libfmt9 libgrpc++1.51 libhwy1 libisal2 libprometheus-cpp-core1.0 \
      libprotobuf-lite32 libre2-9 libsimdjson14 libssl3 libxxhash0 libyaml-cpp0.7 \
      libutf8proc2 libzstd1 ca-certificates tzdata zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /windrow/build/release/bin/windrow /usr/local/bin/
# A reducer reads no Parquet, so the module for Arrow stays behind.
COPY --from=build /windrow/build/release/lib/windrow/libwindrow_grpc.so /usr/local/lib/windrow/
COPY --from=build /windrow/build/release/lib/windrow/libwindrow_rdkafka.so \
     /windrow/build/librdkafka/librdkafka* /usr/local/lib/windrow/
ENTRYPOINT ["windrow"]
