#include "sim/cli/flag_table.h"
#include "sim/study/fixes.h"

#include "sim/input/document/field.h"
#include "sim/output/common/names.h"

const char *const FIXES_CHOICES[] = {
    [FIXES_QUICK] = "quick", [FIXES_ALL] = "all", [FIXES_NONE] = "none", NULL};

const char *const DRILLS_CHOICES[] = {"all", "none", NULL};

static GStrv releases(void)
{
    GStrv names = g_new0(char *, KUBERNETES_NEWEST_MINOR - KUBERNETES_OLDEST_MINOR + 2);
    for (int minor = KUBERNETES_OLDEST_MINOR; minor <= KUBERNETES_NEWEST_MINOR; minor++) {
        names[minor - KUBERNETES_OLDEST_MINOR] = g_strdup_printf("1.%d", minor);
    }
    return names;
}

const Flag FLAGS[FLAG_COUNT] = {
    [FLAG_LOAD] = {"--load", "SPEC",
                   .help = "requests a second: a number, a curve expression or a trace file",
                   .offer = {.paths = PATHS_FILES}},
    [FLAG_LOAD_COLUMN] = {"--load-column", "NAME",
                          .help =
                              "the column or series of the trace to read (default: the load, else the sum)"},
    [FLAG_LOAD_VALUES] = {"--load-values", "KIND",
                          .help = "what the trace holds: rate, count or counter (default: as the file says)",
                          .offer = {.words = FIELD_WORDS("rate", "count", "counter")}},
    [FLAG_LOAD_GAPS] = {"--load-gaps", "KIND",
                        .help = "the load where the trace has no rows: hold (default) or zero",
                        .offer = {.words = FIELD_WORDS("hold", "zero")}},
    [FLAG_LOAD_DATES] = {"--load-dates", "ORDER", .help = "how to read 01/02/2024: day-first or month-first",
                         .offer = {.words = FIELD_WORDS("day-first", "month-first")}},
    [FLAG_LOAD_SCALE] = {"--load-scale", "X",
                         .help = "multiply the traffic by X: every load, and every number of users"},
    [FLAG_LOAD_FROM] = {"--load-from", "WHEN",
                        .help = "begin the trace at a date, or a duration after its first row"},
    [FLAG_OBSERVED] = {"--observed", "FILE",
                       .help = "measurements: a table, or SERIES=FILE for the export of one series",
                       .repeatable = true, .offer = {.paths = PATHS_FILES}},
    [FLAG_PROMETHEUS] = {"--prometheus", "URL",
                         .help = "the server that holds the cluster's metrics, with any path prefix"},
    [FLAG_NAMESPACE] = {"--namespace", "NS",
                        .help = "the namespace to scan (default: the manifests' own, or kubectl's)"},
    [FLAG_CONTEXT] = {"--context", "NAME", .help = "the context for kubectl (default: its current one)"},
    [FLAG_SINCE] = {"--since", "D", .help = "how much history to read (default 14d)"},
    [FLAG_UNTIL] = {"--until", "TIME",
                    .help = "the end of that history, such as 2026-03-05T00:00:00Z (default: now)"},
    [FLAG_REQUESTS_QUERY] = {"--requests-query", "QUERY",
                             .help = "PromQL for requests a second, if the counter has an unusual name"},
    [FLAG_TOKEN_FILE] = {"--token-file", "FILE", .help = "a file that holds a bearer token for Prometheus",
                         .offer = {.paths = PATHS_FILES}},
    [FLAG_HEADER] = {"--header", "HEADER",
                     .help = "a further HTTP header for Prometheus, such as 'X-Scope-OrgID: shop'",
                     .repeatable = true},
    [FLAG_CA_FILE] = {"--ca-file", "FILE",
                      .help = "the certificates to trust for Prometheus (default: the system's)",
                      .offer = {.paths = PATHS_FILES}},
    [FLAG_CLUSTER_LABEL] = {"--cluster-label", "NAME=VALUE",
                            .help = "the label of this cluster, where Prometheus holds several"},
    [FLAG_WORKLOAD] = {"--workload", "NAME",
                       .help =
                           "the workload to show, and the default for --load, --set, --vary and --expect"},
    [FLAG_DURATION] = {"--duration", "D", .help = "how long to simulate, such as 45m or 7d"},
    [FLAG_SET] = {"--set", "PATH=VALUE", .help = "change a setting, such as hpa.maxReplicas=20",
                  .repeatable = true},
    [FLAG_EXPECT] = {"--expect", "KEY=VALUE", .help = "an upper bound, such as p95=300ms",
                     .repeatable = true},
    [FLAG_IGNORE] = {"--ignore", "WHAT",
                     .help = "accept something that is not modelled, and give a verdict without it",
                     .repeatable = true},
    [FLAG_POLICY] = {"--policy", "NAME=FILE",
                     .help = "a policy whose objects replace those of the same kind and name",
                     .repeatable = true, .offer = {.paths = PATHS_FILES}},
    [FLAG_VARY] = {"--vary", "PATH=VALUES", .help = "the values of a setting to try: a,b,c or LOW..HIGH:STEP",
                   .repeatable = true},
    [FLAG_DRILLS] = {"--drills", "WHICH",
                     .help = "the drills that an answer must pass: all (default) or none",
                     .offer = {.words = DRILLS_CHOICES}},
    [FLAG_CHART] = {"--chart", "DIR",
                    .help = "the Helm chart of the manifests, to check the proposed values against",
                    .offer = {.paths = PATHS_FOLDERS}},
    [FLAG_UP_TO] = {"--up-to", "X", .help = "the multiple of the load to aim for (default 10)"},
    [FLAG_SEED] = {"--seed", "N", .help = "the seed of all that is random (default 1)"},
    [FLAG_SEEDS] = {"--seeds", "N",
                    .help = "how many seeds, counting up from --seed (default 5; tune, capacity: 3)"},
    [FLAG_ENGINE] = {"--engine", "NAME", .help = "the traffic engine: auto (default), flow or requests",
                     .offer = {.words = ENGINE_CHOICES}},
    [FLAG_FIXES] = {"--fixes", "WHICH", .help = "the fixes to run: quick (default), all or none",
                    .offer = {.words = FIXES_CHOICES}},
    [FLAG_KUBERNETES] = {"--kubernetes", "1.NN", .help = "the release to simulate (default: the newest)",
                         .offer = {.list = releases}},
    [FLAG_FEATURE_GATES] = {"--feature-gates", "LIST", .help = "NAME=true,... (default: that release's)"},
    [FLAG_JOBS] = {"--jobs", "N", .help = "the most runs at a time (default: one for each core)"},
    [FLAG_SHARD] = {"--shard", "I/N", .help = "run shard I of N, from 0; merge joins their --json output"},
    [FLAG_SAMPLE] = {"--sample", "D",
                     .help = "the time between rows of timeline.csv (default 1s, coarser past two hours)"},
    [FLAG_AT] = {"--at", "TIME",
                 .help = "show kubectl's views and the autoscaler's arithmetic at this time of the run"},
    [FLAG_FULL] = {"--full", NULL, .help = "show every row, workload, finding and assumption in full"},
    [FLAG_JSON] = {"--json", NULL, .help = "print the result alone, as JSON"},
    [FLAG_OUT] = {"--out", "DIR", .help = "write result files and plots to this folder",
                  .offer = {.paths = PATHS_FOLDERS}},
    [FLAG_OUT_SCENARIO] =
        {"--out", "PATH",
         .help = "a new file that ends in .lua, or a folder for scenario.lua (default: this one)",
         .offer = {.paths = PATHS_FOLDERS}},
    [FLAG_EXPORT] = {"--export", "DIR",
                     .help = "write the lessons to this folder, as pages that work offline",
                     .offer = {.paths = PATHS_FOLDERS}},
    [FLAG_PORT] = {"--port", "N", .help = "the port on 127.0.0.1 (default 8642); 0 takes a free one"},
    [FLAG_HELP] = {"--help", NULL, .help = "print this help"},
};
