# yaml-language-server: $schema=../schema/pipeline.schema.json
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: latency
spec:
  watermark:
    maxDelay: ${DELAY:-5s}
  vertices:
    - name: in
      source:
        file: {path: examples/requests.jsonl, time: ts}
    - name: served
      udf:
        filter:
          where: http.status < 500
    - name: minutes
      udf:
        aggregate:
          by: route=http.route
          agg: [n=count(), slowest=max(latency_ms)]
        groupBy:
          window:
            fixed: {length: 1m}
    - name: out
      sink:
        file: {path: "-"}
  edges:
    - {from: in, to: served}
    - {from: served, to: minutes}
    - {from: minutes, to: out}
