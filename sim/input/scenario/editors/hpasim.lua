---@meta
-- What an hpasim scenario may hold, for editors that use the Lua language server. It is never run.
-- Keep it in the project of your scenarios, and put this line above each one's `return`:  ---@type hpasim.Scenario

---@alias hpasim.Duration number|string Seconds, or text such as "250ms", "1h30m" or "7d".
---@alias hpasim.Quantity number|string A Kubernetes quantity, such as "250m" or "512Mi".
---@alias hpasim.Share number|string A fraction, or text such as "0.1%".
---@alias hpasim.Load number|hpasim.Curve|fun(t: integer): number Requests a second, or users.
---@alias hpasim.Hook fun(state: hpasim.State): number
---@alias hpasim.Signal "rps"|"inflight"|"backlog"|"worker_utilization"|"latency"
---@alias hpasim.Manifests string|(string|table)[] Files and folders relative to the scenario, or objects.
---@alias hpasim.Settings table<string, any> Values by the paths of --set, such as ["hpa.target"] = 50.

---@class hpasim.Scenario
---@field manifests? hpasim.Manifests Read along with those on the command line.
---@field duration? hpasim.Duration Default: that of the load.
---@field starts_at? string The date and time of second 0, such as "2024-03-01 08:00".
---@field notes? string[] Sentences that lead the assumptions of every result.
---@field apps? table<string, hpasim.App> By workload name; "*" gives defaults to all.
---@field control? hpasim.Control The flags and timing of the control plane.
---@field cluster? hpasim.Cluster Without it, pods always find room.
---@field prices? hpasim.Prices
---@field events? hpasim.Event[] What happens during the run.
---@field policies? table<string, hpasim.Policy> Alternatives for `hpasim compare`, by name.
---@field expect? hpasim.Expect Upper bounds that decide the verdict.

---@class hpasim.App
---@field load? hpasim.Load Default: a made-up surge if it is autoscaled, else none.
---@field users? hpasim.Load In place of `load`: so many users, who each wait for an answer and then think.
---@field think? hpasim.Duration|hpasim.Dist A user's pause between an answer and the next request. Default "1s".
---@field load_scale? number Multiplies the load, or the users.
---@field kind? "http"|"queue" Requests are sent to ready pods, or pods pull jobs.
---@field runtime? "node"|"gunicorn"|"jvm"|"go"|"uvicorn"|"puma"|"php-fpm"|"dotnet" The server program.
---@field arrivals? "poisson"|"even"
---@field cpu_per_request? hpasim.Duration|hpasim.Dist CPU time; a duration is an exponential's mean. Default "10ms".
---@field wait_per_request? hpasim.Duration|hpasim.Dist Time blocked on I/O. Default 0.
---@field workers? integer|"unlimited" Requests that one pod handles at once. Default: by runtime; 1 for a queue.
---@field cores? integer Cores that one pod can use at once. Default: by runtime, else the CPU limit rounded up, or 4.
---@field max_waiting? integer|"unlimited" Waiting places in each pod.
---@field timeout? hpasim.Duration|"never" How long a caller waits for one try. Default "30s"; never for a queue.
---@field abandoned? "dropped"|"served" Whether a pod still does the work of callers who gave up. Default "served".
---@field retries? integer Further tries after a failure.
---@field retry_backoff? hpasim.Duration The first pause between tries; it doubles, with jitter. Default 0.
---@field balance? "random"|"round_robin"|"least_request"
---@field connection_lifetime? hpasim.Duration How long callers stay on a pod, so that new pods fill slowly.
---@field idle_cpu? hpasim.Quantity CPU of a pod at no load.
---@field image_pull? hpasim.Duration The pull on a node that lacks the image.
---@field startup? hpasim.Duration From container start to listening. Default 0.
---@field startup_cpu? hpasim.Quantity CPU burnt during start-up.
---@field warmup? hpasim.Warmup Requests cost more at first.
---@field probes? "separate"|"shared" Whether HTTP and gRPC probes wait as requests do. Default "shared" for HTTP.
---@field on_sigterm? "close"|"exit"|"serve" After preStop: close the port and finish up, end at once, or serve on.
---@field memory? hpasim.Quantity|hpasim.Memory Default: half the request, else 64Mi.
---@field containers? table<string, hpasim.Container> Sidecars, by name.
---@field metrics? table<string, hpasim.Signal|hpasim.Hook|hpasim.Metric> What each custom metric or trigger measures.
---@field wake? hpasim.Wake|boolean HTTP scale-to-zero behind a proxy that holds requests.
---@field autoscaler? hpasim.Hook Returns the replicas at each sync, in place of the HPA.
---@field start? "settled"|"fresh"|integer The pods at time 0: right for the load, just applied, or this many.
---@field pod_age? hpasim.Duration Of the pods that are there at time 0. Default "1h".
---@field expect? hpasim.Expect Upper bounds for this workload.

---@class hpasim.Warmup
---@field duration hpasim.Duration
---@field slowdown number How many times as much a request costs at first.

---@class hpasim.Memory
---@field base? hpasim.Quantity The idle size.
---@field per_request? hpasim.Quantity More for each request in flight.
---@field leak? hpasim.Quantity Growth per hour.
---@field release? hpasim.Duration|"never" The half-life of giving memory back. Default 0.

---@class hpasim.Container
---@field idle_cpu? hpasim.Quantity
---@field cpu_per_request? hpasim.Duration
---@field memory? hpasim.Quantity|hpasim.Memory
---@field injected? boolean It is not in the manifest: a webhook adds it.
---@field requests? hpasim.Resources Of an injected container.
---@field limits? hpasim.Resources Of an injected container.

---@class hpasim.Resources
---@field cpu? hpasim.Quantity
---@field memory? hpasim.Quantity

---@class hpasim.Metric
---@field source hpasim.Signal|hpasim.Hook Latency is the mean, in seconds; worker utilization is a fraction.
---@field scale? number Multiplies it.
---@field scrape_period? hpasim.Duration Default "15s"; 0 reads it afresh at each sync.
---@field window? hpasim.Duration Over which rps and latency are averaged. Default "1m".
---@field needs_pods? boolean The metric vanishes at zero pods.

---@class hpasim.Wake
---@field idle? hpasim.Duration Time without a request after which it goes to 0. Default "300s".
---@field target_concurrency? integer Requests in flight for each pod. Default 100.
---@field hold? hpasim.Duration How long a request waits for a ready pod. Default "60s".
---@field max? integer The most replicas. Default 100.

---@class hpasim.Control
---@field sync_period? hpasim.Duration Between the HPA controller's syncs. Default "15s".
---@field tolerance? hpasim.Share For an HPA that sets none. Default 0.1.
---@field downscale_stabilization? hpasim.Duration For an HPA that sets no scale-down window. Default "5m".
---@field cpu_initialization_period? hpasim.Duration How long a new pod's CPU is distrusted. Default "5m".
---@field initial_readiness_delay? hpasim.Duration How long its readiness is. Default "30s".
---@field scrape_period? hpasim.Duration The resolution of metrics-server. Default "15s".
---@field housekeeping? hpasim.Duration The kubelet's sampling; 0 makes every scrape fresh. Default "10s".
---@field sync_phase? hpasim.Duration The time of the first sync. Default: drawn from the seed.
---@field scrape_phase? hpasim.Duration The time of the first scrape. Default: drawn from the seed.
---@field pod_start? hpasim.Duration From scheduled to container running. Default "2s".
---@field endpoint_delay? hpasim.Duration From Ready to first traffic. Default "1s".

---@class hpasim.Expect
---@field p50? hpasim.Duration The median latency of served requests.
---@field p95? hpasim.Duration
---@field p99? hpasim.Duration
---@field failed? hpasim.Share Of the requests.
---@field backlog? number The requests that wait.
---@field scale_events? number Scale-ups plus scale-downs.
---@field cost? number Of the run.
---@field window? hpasim.Duration Latency and failures must hold in every such window.

---A time and one action.
---@class hpasim.Event
---@field at hpasim.Duration
---@field workload? string A name or "*"; needed if there are several.
---@field scale? integer Sets the replicas by hand.
---@field rollout? true Replaces every pod.
---@field apply? true Applies the manifest again, with its replicas.
---@field kill_pods? integer
---@field kill_nodes? integer
---@field metrics_outage? hpasim.Duration No metrics for this long.
---@field set? hpasim.Settings Changes settings from then on.

---Any other key is a path of --set, such as ["hpa.target"] = 50.
---@class hpasim.Policy
---@field manifests? hpasim.Manifests They replace the objects of the same kind and name.
---@field remove? string[] Objects, as "Kind/name".
---@field events? hpasim.Event[]
---@field [string] any

---@class hpasim.Prices
---@field cpu_hour? number
---@field gib_hour? number
---@field gpu_hour? number

---What both the cluster and each pool may set. All but `boot` are Karpenter's.
---@class hpasim.NodeRules
---@field boot? hpasim.Duration From the request for a node until it takes pods. Default "90s".
---@field consolidationPolicy? "WhenEmptyOrUnderutilized"|"WhenEmpty"|"Balanced"
---@field consolidateAfter? hpasim.Duration|"Never"
---@field expireAfter? hpasim.Duration|"Never"
---@field budgets? hpasim.Budget[]

---@class hpasim.Budget
---@field nodes? integer|string A count, or text such as "10%".
---@field reasons? ("Empty"|"Underutilized"|"Drifted")[]
---@field schedule? string Not modelled: a budget with a schedule is never active.
---@field duration? hpasim.Duration Goes with `schedule`.

---@class hpasim.Pool: hpasim.NodeRules
---@field name? string
---@field type? string A built-in instance type, such as "m6i.xlarge", in place of cpu, memory and gpus.
---@field types? string[] Those that Karpenter may choose from.
---@field cpu? hpasim.Quantity Allocatable.
---@field memory? hpasim.Quantity Allocatable.
---@field gpus? integer
---@field max_pods? integer On one node.
---@field price? number For a node and an hour.
---@field min? integer Nodes.
---@field max? integer Nodes.
---@field initial? integer Ready nodes at time 0. Default: what the pods need.
---@field labels? table<string, string> For nodeSelector.
---@field taints? string[] Keys that a pod must tolerate.
---@field priority? integer The highest wins under the `priority` expander.
---@field limits? table<string, hpasim.Quantity> Karpenter's, on cpu, memory, nvidia.com/gpu and nodes.
---@field weight? integer Karpenter tries the highest first.

---Keys with dashes are the Cluster Autoscaler's flags, but for Karpenter's two `batch` keys. `_` may stand for `-`.
---@class hpasim.Cluster: hpasim.NodeRules
---@field autoscaler? "cluster-autoscaler"|"karpenter"|"none"
---@field pools? hpasim.Pool[]
---@field ["batch-idle-duration"]? hpasim.Duration
---@field ["batch-max-duration"]? hpasim.Duration
---@field ["scan-interval"]? hpasim.Duration
---@field ["frequent-loops-enabled"]? boolean
---@field ["expendable-pods-priority-cutoff"]? integer
---@field ["new-pod-scale-up-delay"]? hpasim.Duration
---@field ["expander"]? string One or several of least-waste, most-pods, least-nodes, priority and random.
---@field ["max-nodes-per-scaleup"]? integer
---@field ["max-nodes-total"]? integer
---@field ["max-node-provision-time"]? hpasim.Duration
---@field ["scale-down-enabled"]? boolean
---@field ["scale-down-utilization-threshold"]? hpasim.Share
---@field ["scale-down-gpu-utilization-threshold"]? hpasim.Share
---@field ["scale-down-unneeded-time"]? hpasim.Duration
---@field ["unremovable-node-recheck-timeout"]? hpasim.Duration
---@field ["scale-down-delay-after-add"]? hpasim.Duration
---@field ["scale-down-delay-after-delete"]? hpasim.Duration
---@field ["scale-down-delay-type-local"]? boolean
---@field ["max-scale-down-parallelism"]? integer
---@field ["max-drain-parallelism"]? integer
---@field ["node-delete-delay-after-taint"]? hpasim.Duration
---@field ["ignore-daemonsets-utilization"]? boolean
---@field ["max-pod-eviction-time"]? hpasim.Duration
---@field ["max-graceful-termination-sec"]? hpasim.Duration
---@field ["scale-down-unready-time"]? hpasim.Duration Has no effect here.
---@field ["scale-down-delay-after-failure"]? hpasim.Duration Has no effect here.
---@field ["initial-node-group-backoff-duration"]? hpasim.Duration Has no effect here.
---@field ["max-node-group-backoff-duration"]? hpasim.Duration Has no effect here.
---@field ["node-group-backoff-reset-timeout"]? hpasim.Duration Has no effect here.
---@field ["max-node-startup-time"]? hpasim.Duration Has no effect here.
---@field ["enforce-node-group-min-size"]? boolean Has no effect here.
---@field ["balance-similar-node-groups"]? boolean Has no effect here.
---@field ["skip-nodes-with-system-pods"]? boolean Has no effect here.
---@field ["skip-nodes-with-custom-controller-pods"]? boolean Has no effect here.
---@field ["skip-nodes-with-local-storage"]? boolean Has no effect here.

---One workload now. Rates cover the time since the last call. A figure that does not exist is nil.
---@class hpasim.State
---@field t number Seconds since the start.
---@field rps number
---@field replicas number spec.replicas.
---@field ready number Pods.
---@field pending number Pods that wait for a node.
---@field cpu_cores number In use by all pods.
---@field memory_bytes number In use by all pods.
---@field cpu_request_cores? number Of the mean pod.
---@field utilization? number True CPU use over requests, as a fraction.
---@field hpa_sees? number The HPA's first metric; a utilization is a fraction.
---@field hpa_true? number What `hpa_sees` would be without any delay.
---@field hpa_proposes? number Replicas, before windows and limits.
---@field p95_s? number
---@field failed_rps number
---@field backlog number Requests that wait.
---@field capacity_rps number What the ready pods can serve at most.
---@field nodes? number Ready nodes.

---Curves add and multiply with each other, with numbers and with functions, and divide by a number.
---@class hpasim.Curve
---@operator add(hpasim.Load): hpasim.Curve
---@operator mul(hpasim.Load): hpasim.Curve
---@operator div(number): hpasim.Curve

---A distribution of times.
---@class hpasim.Dist

---@class hpasim.Step
---@field from number
---@field to number
---@field at hpasim.Duration

---@class hpasim.Ramp
---@field from number
---@field to number
---@field at? hpasim.Duration Default 0.
---@field over hpasim.Duration

---@class hpasim.Spike
---@field base? number Default 0.
---@field peak number
---@field at hpasim.Duration When it starts to rise.
---@field rise? hpasim.Duration Default 0.
---@field hold hpasim.Duration
---@field fall? hpasim.Duration Default 0.

---@class hpasim.Sine
---@field low number The rate at time 0.
---@field high number
---@field period hpasim.Duration

---@class hpasim.Daily
---@field low number
---@field high number
---@field peak_at? hpasim.Duration A time of day in UTC. Default "14:00".

---@class hpasim.Noise
---@field sd hpasim.Share
---@field period? hpasim.Duration It forgets its value within two of these. Default "1m".

---@class hpasim.Every
---@field period hpasim.Duration
---@field count? number Default 1.

---@class hpasim.Burst
---@field at hpasim.Duration
---@field count number

---@class hpasim.Trace
---@field file string Relative to the scenario.
---@field column? string The column or series. Default: the load, else the sum of all.
---@field values? "rate"|"count"|"counter" Default: as the file says.
---@field gaps? "hold"|"zero" The load where rows are missing.
---@field dates? "day-first"|"month-first" How to read 01/02/2024.
---@field scale? number Multiplies the values.
---@field from? hpasim.Duration Where to begin: a date, or a duration after the first row.

---@class hpasim.Lognormal
---@field mean hpasim.Duration
---@field cv hpasim.Share The standard deviation over the mean.

---Loads, in requests a second.
---@class hpasim.curve
---@field step fun(shape: hpasim.Step): hpasim.Curve Jumps once.
---@field ramp fun(shape: hpasim.Ramp): hpasim.Curve A straight line.
---@field spike fun(shape: hpasim.Spike): hpasim.Curve Rises, holds and falls back.
---@field steps fun(steps: hpasim.Duration[][]): hpasim.Curve Pairs { time, rate }; each rate holds until the next.
---@field sine fun(shape: hpasim.Sine): hpasim.Curve
---@field daily fun(shape: hpasim.Daily): hpasim.Curve A sine on the clock of `starts_at`.
---@field noise fun(shape: hpasim.Noise): hpasim.Curve A factor with mean 1, new for each seed.
---@field every fun(shape: hpasim.Every): hpasim.Curve Evenly timed requests, such as an uptime monitor's.
---@field burst fun(shape: hpasim.Burst): hpasim.Curve Requests at one instant.
---@field trace fun(options: hpasim.Trace): hpasim.Curve Recorded traffic.
_G.curve = {}

---Times per request.
---@class hpasim.dist
---@field fixed fun(time: hpasim.Duration): hpasim.Dist
---@field lognormal fun(shape: hpasim.Lognormal): hpasim.Dist
_G.dist = {}
