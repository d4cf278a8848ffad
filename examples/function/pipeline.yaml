apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: word-count
spec:
  vertices:
    - name: in
      source:
        http: {}
    - name: words
      udf:
        container:
          image: example.com/words
    - name: count
      udf:
        aggregate:
          agg: ["n=count()"]
        groupBy:
          window:
            fixed: {length: 60s}
          keyed: true
    - name: out
      sink:
        log: {}
  edges:
    - {from: in, to: words}
    - {from: words, to: count}
    - {from: count, to: out}
