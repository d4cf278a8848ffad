# Sums the even and the odd numbers of every ten seconds.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: parity}
spec:
  vertices:
    - name: in
      source: {http: {}}
    - name: parity
      udf:
        container: {image: "quay.io/numaio/numaflow-go/map-even-odd:stable"}
    - name: sum
      udf:
        container: {image: "quay.io/numaio/numaflow-go/reduce-sum:stable"}
        groupBy:
          window: {fixed: {length: 10s}}
          keyed: true
          storage: {emptyDir: {}}
    - name: out
      sink: {log: {}}
  edges:
    - {from: in, to: parity}
    - {from: parity, to: sum}
    - {from: sum, to: out}
