# One sweep in eight shares, a pod each. docs/sharding.md has the steps.
#
# Set the image (built from the Dockerfile), the arguments and the number of shares, which stands twice:
# as `completions` and after --shard.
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
          # A share gets its name only when it is whole, so a pod that is tried again leaves one file.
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
