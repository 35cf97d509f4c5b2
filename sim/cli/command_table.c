#include "sim/cli/command_table.h"

#include "sim/cli/completion.h"
#include "sim/cli/help.h"
#include "sim/cli/manpage.h"
#include "sim/learn/lesson.h"
#include "sim/serve/server.h"

#define INPUT_FLAGS                                                                                          \
    (LOAD_FLAGS | FLAG(WORKLOAD) | FLAG(DURATION) | FLAG(SET) | FLAG(EXPECT) | FLAG(KUBERNETES) |            \
     FLAG(FEATURE_GATES) | FLAG(IGNORE) | FLAG(JSON))
#define RUN_FLAGS (INPUT_FLAGS | FLAG(SEED) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(SAMPLE) | FLAG(OUT))

#define ABOUT_FILES                                                                                          \
    "FILE... is any mix of one Lua scenario, manifests (YAML or JSON), folders of manifests, and - for "     \
    "standard input."

const Command COMMANDS[] = {
    {"scan",
     "[FILE...]",
     {.paths = PATHS_FILES},
     command_scan,
     FLAG(PROMETHEUS) | FLAG(NAMESPACE) | FLAG(CONTEXT) | FLAG(SINCE) | FLAG(UNTIL) | FLAG(REQUESTS_QUERY) |
         FLAG(TOKEN_FILE) | FLAG(HEADER) | FLAG(CA_FILE) | FLAG(CLUSTER_LABEL) | FLAG(WORKLOAD) | FLAG(SET) |
         FLAG(EXPECT) | FLAG(IGNORE) | FLAG(DRILLS) | FLAG(CHART) | FLAG(SEED) | FLAG(KUBERNETES) |
         FLAG(FEATURE_GATES) | FLAG(JOBS) | FLAG(FULL) | FLAG(JSON) | FLAG(OUT),
     "propose requests and autoscaler settings from a live cluster's history",
     "Without FILE... it asks kubectl for the manifests. It only reads. For each workload it fits a model on "
     "the earlier days, tests it on the later ones, and searches for cheaper settings that do no worse than "
     "today's. The exit status is 3 if Prometheus or kubectl fails.",
     FIELD_WORDS("hpasim scan --prometheus http://localhost:9090 --namespace shop --out results/shop",
                 "hpasim scan k8s/ --prometheus https://metrics.example.com --token-file token --since 7d "
                 "--out results/week")},
    {"init",
     "MANIFESTS...",
     {.paths = PATHS_FILES},
     command_init,
     FLAG(OUT_SCENARIO),
     "write a short scenario to start from, fitted to your manifests",
     "MANIFESTS... is any mix of YAML or JSON files, folders of them, and - for standard input, of which a "
     "copy is saved. Beside the scenario goes .hpasim.lua, which gives editors completion. No file is ever "
     "overwritten.",
     FIELD_WORDS("hpasim init app.yaml", "helm template shop ./chart | hpasim init - --out sim/shop.lua")},
    {"run",
     "FILE...",
     {.paths = PATHS_FILES},
     command_run,
     RUN_FLAGS | FLAG(FIXES) | FLAG(FULL),
     "simulate once: what the cluster does, why, and what it costs",
     ABOUT_FILES
     " Without a load, each autoscaled workload gets a surge sized to it. The exit status is 1 if "
     "an expectation is missed, or if something that bears on scaling is not modelled.",
     FIELD_WORDS("hpasim run app.yaml",
                 "hpasim run k8s/ --load traffic.csv --set app.cpu_per_request=5ms --out results/day",
                 "helm template shop ./chart | hpasim run - --load 300 --expect p95=200ms")},
    {"explain",
     "FILE...",
     {.paths = PATHS_FILES},
     command_explain,
     INPUT_FLAGS | FLAG(SEED) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(FULL) | FLAG(AT),
     "where the lag went, or why an autoscaler did what it did at one moment",
     ABOUT_FILES " Each time that there were too few pods, or too many, is split into stages. For the worst, "
                 "it runs again with other settings and names the one that helped most.",
     FIELD_WORDS("hpasim explain app.yaml --load traffic.csv", "hpasim explain scenario.lua --at 5m30s")},
    {"compare",
     "FILE...",
     {.paths = PATHS_FILES},
     command_compare,
     RUN_FLAGS | FLAG(POLICY) | FLAG(SEEDS),
     "run the manifests beside other policies, on the same traffic",
     ABOUT_FILES " The policies are the scenario's `policies` and those of --policy. Each runs on several "
                 "seeds, so that a difference can be told from noise.",
     FIELD_WORDS("hpasim compare scenario.lua --seeds 10 --out results/policies",
                 "hpasim compare app.yaml --policy proposed=new-hpa.yaml --load traffic.csv")},
    {"tune",
     "FILE...",
     {.paths = PATHS_FILES},
     command_tune,
     (RUN_FLAGS & ~FLAG(SAMPLE)) | FLAG(VARY) | FLAG(SEEDS) | FLAG(DRILLS) | FLAG(CHART),
     "search for the cheapest settings that meet your expectations",
     ABOUT_FILES
     " Without --vary it picks ranges for each autoscaler. Without expectations it looks for a lower "
     "cost at today's latency and failures. It searches on --seeds seeds and confirms on "
     "others. The exit status is 1 if nothing meets the goal.",
     FIELD_WORDS("hpasim tune app.yaml --load traffic.csv --expect p95=200ms --out results/tuned",
                 "hpasim tune scenario.lua --vary hpa.target=40..80 --vary "
                 "hpa.behavior.scaleUp.tolerance=0,0.05,0.1")},
    {"capacity",
     "FILE...",
     {.paths = PATHS_FILES},
     command_capacity,
     (RUN_FLAGS & ~FLAG(SAMPLE)) | FLAG(UP_TO) | FLAG(SEEDS) | FLAG(FULL),
     "raise the load, and list what gives way and what gets past it",
     ABOUT_FILES
     " It multiplies the load until the expectations fail, lifts the limit that gave way, and goes on. "
     "Without expectations, 1% may fail and the p95 may double. The exit status is 1 if no settings "
     "were found that hold at --up-to.",
     FIELD_WORDS("hpasim capacity scenario.lua --up-to 4",
                 "hpasim capacity k8s/ --load traffic.csv --expect p95=300ms --out results/peak")},
    {"sweep",
     "FILE...",
     {.paths = PATHS_FILES},
     command_sweep,
     (RUN_FLAGS & ~FLAG(SAMPLE)) | FLAG(VARY) | FLAG(SHARD) | FLAG(SEEDS) | FLAG(FULL),
     "run every combination of some settings",
     ABOUT_FILES " Each combination runs on several seeds; an invalid one is reported and skipped. Ctrl-C "
                 "keeps what is finished, and makes the exit status 3.",
     FIELD_WORDS("hpasim sweep scenario.lua --vary hpa.target=40..80:10",
                 "hpasim sweep app.yaml --vary hpa.minReplicas=2,5,8 --vary app.startup=30s..2m:30s --out "
                 "results/grid")},
    {"merge",
     "FILE...",
     {.paths = PATHS_FILES},
     command_merge,
     FLAG(FULL) | FLAG(JSON) | FLAG(OUT),
     "join the shards of a sweep that ran on several machines",
     "Each FILE holds the output of sweep --shard I/N --json, of one shard or several; - is standard input. "
     "The result is that of the whole sweep. Shards that are missing, repeated, partial or from different "
     "inputs are refused.",
     FIELD_WORDS("hpasim merge shards/*.json --out results/grid")},
    {"fit",
     "FILE...",
     {.paths = PATHS_FILES},
     command_fit,
     FLAG(OBSERVED) | FLAG(WORKLOAD) | FLAG(LOAD_COLUMN) | FLAG(LOAD_VALUES) | FLAG(LOAD_GAPS) |
         FLAG(LOAD_DATES) | FLAG(LOAD_FROM) | FLAG(LOAD_SCALE) | FLAG(SET) | FLAG(KUBERNETES) |
         FLAG(FEATURE_GATES) | FLAG(JSON) | FLAG(SEED) | FLAG(SEEDS) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(OUT),
     "estimate the app's costs from measurements, and backtest them",
     ABOUT_FILES " The measurements need the series rps, cpu_cores and replicas; ready, memory_bytes, p50_s "
                 "and p95_s tell more. --out writes a scenario that replays the measured load.",
     FIELD_WORDS("hpasim fit app.yaml --observed week.csv --out fitted",
                 "hpasim fit k8s/ --observed rps=rps.json --observed cpu_cores=cpu.json --observed "
                 "replicas=pods.json")},
    {"check",
     "FILE...",
     {.paths = PATHS_FILES},
     command_check,
     INPUT_FLAGS,
     "validate the manifests and list what is wrong, without simulating",
     ABOUT_FILES " The exit status is 2 for what the API server would refuse, and 1 for a finding of level "
                 "error or for what is not modelled.",
     FIELD_WORDS("hpasim check k8s/", "kubectl get deploy,hpa -o yaml | hpasim check - --kubernetes 1.33")},
    {"serve",
     "[FILE...]",
     {.paths = PATHS_FILES},
     command_serve,
     FLAG(PORT) | FLAG(LOAD) | FLAG(LOAD_SCALE) | FLAG(WORKLOAD) | FLAG(DURATION) | FLAG(SET) |
         FLAG(KUBERNETES) | FLAG(FEATURE_GATES) | FLAG(IGNORE) | FLAG(SEED) | FLAG(ENGINE),
     "open the lessons and a playground in the browser: turn a setting, and watch the run",
     "It offers the lessons, and FILE... if given: any mix of one Lua scenario, manifests, folders of "
     "manifests and lessons of your own. It listens on 127.0.0.1 only, until Ctrl-C.",
     FIELD_WORDS("hpasim serve", "hpasim serve app.yaml --load traffic.csv --port 0")},
    {"replay",
     "RECORDING",
     {.paths = PATHS_FILES},
     command_replay,
     FLAG(JSON),
     "feed a recording of a real autoscaler to the simulated one",
     "RECORDING is a file of JSON Lines, or - for standard input. Its header names the format: "
     "hpa-recording/1, hpasim-keda-recording/1, hpasim-knative-recording/1 or hpasim-vpa-recording/1. Each "
     "step gives a line of JSON. Where the recording has the real autoscaler's answer the two are compared, "
     "and a difference makes the exit status 1.",
     FIELD_WORDS("hpasim replay surge.jsonl")},
    {"learn",
     "[LESSON...]",
     {.paths = PATHS_FILES, .list = lesson_names},
     command_learn,
     FLAG(SET) | FLAG(FULL) | FLAG(EXPORT),
     "take a lesson on how autoscaling behaves, told from real runs",
     "Without a LESSON it lists them. LESSON is a name or number from that list, or a Lua file of your own. "
     "--set runs its steps again with your change. The exit status is 1 if a run contradicts its lesson.",
     FIELD_WORDS("hpasim learn lag", "hpasim learn lag --set app.startup=2m", "hpasim learn --export class")},
    {"completion",
     "SHELL",
     {.words = COMPLETION_SHELLS},
     command_completion,
     0,
     "print the script that completes these commands in a shell",
     "SHELL is bash, zsh or fish. An installed package has set this up already; otherwise put one of these "
     "lines in "
     "the shell's start-up file.",
     FIELD_WORDS("source <(hpasim completion bash)", "source <(hpasim completion zsh)",
                 "hpasim completion fish | source")},
    {"annotations",
     NULL,
     {.paths = PATHS_NONE},
     command_annotations,
     0,
     "print the types that let an editor complete a scenario's keys",
     "They are for the Lua language server. Save them anywhere in your project, as init does, and put "
     "---@type hpasim.Scenario above the scenario's return.",
     FIELD_WORDS("hpasim annotations > .hpasim.lua")},
    {"manpage",
     NULL,
     {.paths = PATHS_NONE},
     command_manpage,
     0,
     "print the man page, as roff",
     "It has the help of every command.",
     FIELD_WORDS("hpasim manpage | man -l -")},
    {"help",
     "[COMMAND]",
     {.list = command_names},
     command_help,
     0,
     "list the commands, or the flags of one",
     "hpasim COMMAND --help does the same.",
     FIELD_WORDS("hpasim help run")},
    {.name = NULL},
};
