# One sweep in eight shards, a pod each; see docs/sharding.md. It needs a ReadWriteMany storage class.
#
# Set the image (built from the Dockerfile), the arguments and the number of shards, which appears twice:
# as `completions` and after --shard. Then:
#
#   kubectl create configmap hpasim-inputs --from-file inputs/   # one flat folder, at most 1 MiB
#   kubectl apply -f indexed-job.yaml
#   kubectl wait --for=condition=complete --timeout=1h job/hpasim-sweep
#
# Run `hpasim merge /shares/*.json` in a pod that mounts the claim hpasim-shares, or copy the files out. Empty the
# volume before the next sweep.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: hpasim-shares
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hpasim-sweep
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 8
  podFailurePolicy:
    rules:
      # Bad input stays bad, however often it is tried.
      - action: FailJob
        onExitCodes: {containerName: sweep, operator: In, values: [2]}
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sweep
          image: hpasim:0.2.0
          workingDir: /inputs
          # A shard gets its name only when it is complete, so a retried pod leaves one file.
          command:
            - sh
            - -c
            - >-
              hpasim sweep "$@" --json --shard "$JOB_COMPLETION_INDEX/8" > "/shares/$HOSTNAME.part" &&
              mv "/shares/$HOSTNAME.part" "/shares/$JOB_COMPLETION_INDEX.json"
            - sweep
          # --jobs matches the CPU request: a container sees all the cores of its node.
          args: [scenario.lua, --vary, "hpa.target=40,50,60,70,80", --vary, "hpa.minReplicas=2,3,4,6", --jobs, "2"]
          resources:
            requests: {cpu: "2", memory: 512Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: inputs, mountPath: /inputs, readOnly: true}
            - {name: shares, mountPath: /shares}
      volumes:
        - name: inputs
          configMap: {name: hpasim-inputs}
        - name: shares
          persistentVolumeClaim: {claimName: hpasim-shares}
