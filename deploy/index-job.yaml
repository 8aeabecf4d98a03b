# Indexes a logdir with a Kubernetes Indexed Job, one shard a pod. Set the image (built from
# the Containerfile), the logdir and the service account, and then:
#   kubectl apply -f deploy/index-job.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: tracezoom-index
spec:
  completionMode: Indexed
  completions: 8 # The same number follows "auto/" below.
  parallelism: 8
  # A shard that fails stops no other. One with a bad file (status 3) is not tried again.
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
      - action: FailIndex
        onExitCodes:
          containerName: index
          operator: In
          values: [2, 3]
  template:
    spec:
      restartPolicy: Never
      # It must be allowed to list, read, create and delete the bucket's objects.
      serviceAccountName: tracezoom
      containers:
        - name: index
          image: registry.example.com/tracezoom:latest
          command: [tracezoom]
          args: [index, "gs://BUCKET/logdir", --shard, auto/8, --jobs, "4", --memory_mb, "1024"]
          env:
            - name: TMPDIR
              value: /scratch
          resources:
            requests: { cpu: "4", memory: 2Gi }
            limits: { memory: 2Gi }
          volumeMounts:
            - name: scratch
              mountPath: /scratch
      volumes:
        # For sorting, and for compressed traces.
        - name: scratch
          emptyDir: {}
