# For a Numaflow cluster. Post events such as {"route": "/cart", "status": 200, "ms": 12.5} to the
# vertex `in`, and the log of `out` shows each route's figures for each minute.
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata:
  name: route-latency
spec:
  watermark:
    maxDelay: 5s
  vertices:
    - name: in
      source:
        http: {}
    - name: latency
      udf:
        container:
          image: windrow:latest  # as the Dockerfile here builds it; push it where the cluster can pull
          imagePullPolicy: IfNotPresent
          args:
            - serve-udf
            - --where=status < 500
            - --by=route
            - --agg=n=count(), mean(ms), p99=approx_quantile(ms, 0.99)
        groupBy:
          window:
            fixed:
              length: 60s
          storage:
            emptyDir: {}
    - name: out
      sink:
        log: {}
  edges:
    - from: in
      to: latency
    - from: latency
      to: out
