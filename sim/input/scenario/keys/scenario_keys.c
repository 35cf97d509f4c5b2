#include "sim/input/scenario/keys/scenario_keys.h"

#include "sim/spec/limits.h"

static void *new_control_defaults(void)
{
    return g_memdup2(&(ControlSpec){.hpa = hpa_default_flags()}, sizeof(ControlSpec));
}

static void check_true(const Key *key G_GNUC_UNUSED, const Field *field, void *place G_GNUC_UNUSED)
{
    if (!value_bool(field->value)) {
        field_expected(field, "true");
    }
}

static const KeyType TRUE_TYPE = {"true", check_true, NULL};

// clang-format off
#define KEY_TRUE .type = &TRUE_TYPE, .most = 0

const KeySection CONTROL_KEYS = {"Control", "control", .new_defaults = new_control_defaults, .keys = KEY_ROWS(
    {"sync_period", KEY_DURATION(ControlSpec, hpa.sync_period_ms, SECOND_MS, DAY_MS), NULL,
     "between the HPA controller's syncs", .listed = IF_HPA},
    {"tolerance", KEY_FRACTION(ControlSpec, hpa.tolerance, 1), NULL,
     "unless the HPA sets one", .listed = IF_HPA_WITHOUT_TOLERANCE},
    {"downscale_stabilization", KEY_DURATION(ControlSpec, hpa.downscale_stabilization_ms, 0, DAY_MS), NULL,
     "unless the HPA sets a window", .listed = IF_HPA_WITHOUT_WINDOW},
    {"cpu_initialization_period", KEY_DURATION(ControlSpec, hpa.cpu_initialization_period_ms, 0, DAY_MS), NULL,
     "a new pod's CPU is distrusted"},
    {"initial_readiness_delay", KEY_DURATION(ControlSpec, hpa.initial_readiness_delay_ms, 0, DAY_MS), NULL,
     "its readiness is distrusted"},
    {"scrape_period", KEY_DURATION(ControlSpec, scrape_period_ms, SECOND_MS, DAY_MS), "15s",
     "metrics-server's resolution", .listed = IF_HPA},
    {"housekeeping", KEY_DURATION(ControlSpec, housekeeping_ms, 0, 10 * MINUTE_MS), "10s",
     "the kubelet's sampling; 0 makes scrapes fresh", .listed = IF_HPA},
    {"sync_phase", KEY_DURATION(ControlSpec, sync_phase_ms, 0, DAY_MS), NULL,
     "the first sync's time", .usual = "random"},
    {"scrape_phase", KEY_DURATION(ControlSpec, scrape_phase_ms, 0, DAY_MS), NULL,
     "the first scrape's time", .usual = "random"},
    {"pod_start", KEY_DURATION(ControlSpec, pod_start_ms, 0, DAY_MS), "2s",
     "from scheduled to running", .listed = KEY_ALWAYS},
    {"endpoint_delay", KEY_DURATION(ControlSpec, endpoint_delay_ms, 0, DAY_MS), "1s",
     "from Ready to first traffic", .listed = KEY_ALWAYS},
    {"node_monitor_grace_period", KEY_DURATION(ControlSpec, node_monitor_grace_ms, 0, DAY_MS), NULL,
     "until a dead node is NotReady", .usual = "50s; 40s before Kubernetes 1.32"})};

const KeySection EVENT_KEYS = {"Event", "events", .keys = KEY_ROWS(
    [TIMED_SCALE] = {"scale", KEY_INTEGER(TimedEvent, count, 0, LIMIT_PODS), NULL, "sets the replicas"},
    [TIMED_ROLLOUT] = {"rollout", KEY_TRUE, NULL, "`true` replaces every pod"},
    [TIMED_APPLY] = {"apply", KEY_TRUE, NULL, "`true` reapplies the manifest, with any `spec.replicas`"},
    [TIMED_KILL_PODS] = {"kill_pods", KEY_INTEGER(TimedEvent, count, 1, LIMIT_PODS), NULL, "ends so many at once"},
    [TIMED_KILL_NODES] = {"kill_nodes", KEY_INTEGER(TimedEvent, count, 1, LIMIT_NODES), NULL,
                          "so many die without warning; needs a `cluster`"},
    [TIMED_INTERRUPT_NODES] = {"interrupt_nodes", KEY_INTEGER(TimedEvent, count, 1, LIMIT_NODES), NULL,
                               "so many are drained, and end two minutes later"},
    [TIMED_ZONE_OUTAGE] = {"zone_outage", KEY_OWN("string"), NULL, "that zone's nodes die, and it gets no new ones"},
    [TIMED_METRICS_OUTAGE] = {"metrics_outage", KEY_DURATION(TimedEvent, duration_ms, 1, LIMIT_DURATION_MS), NULL,
                              "no metrics for this long"},
    [TIMED_SET] = {"set", KEY_OWN("hpasim.Settings"), NULL, "changes settings, by their `--set` paths"},
    {"at", KEY_DURATION(TimedEvent, at_ms, 0, LIMIT_DURATION_MS), .required = true},
    {"workload", KEY_OWN("string"), NULL, "a name or `\"*\"`",
     .usual = "the only autoscaled one; all for `metrics_outage`"},
    {"source", KEY_OWN("string"), NULL,
     "of a `metrics_outage`: `\"resource\"`, `\"external\"` or a metric's name", .usual = "all"},
    {"pool", KEY_OWN("string"), NULL, "limits `kill_nodes` or `interrupt_nodes` to that pool", .usual = "any"},
    {"zone", KEY_OWN("string"), NULL, "limits them to that zone", .usual = "any"},
    {"duration", KEY_DURATION(TimedEvent, duration_ms, SECOND_MS, LIMIT_DURATION_MS), NULL,
     "of a `zone_outage`", .usual = "to the end"})};

static const KeySection POLICY_KEYS = {"Policy", "policies", .keys = KEY_ROWS(
    {"remove", KEY_OWN("string[]"), NULL, "objects, as `\"Kind/name\"` or `\"namespace/Kind/name\"`"},
    {"manifests", KEY_OWN("hpasim.Manifests"), NULL, "add objects, or replace their namesakes whole"},
    {"events", KEY_TABLE("@[]", EVENT_KEYS), NULL, "further events"},
    {"[string]", KEY_OWN("any"), NULL, "any `--set` path"})};

const KeySection SCENARIO_KEYS = {"Scenario", "Top level", .keys = KEY_ROWS(
    {"manifests", KEY_OWN("hpasim.Manifests"), NULL, "files, folders or objects, beside the command line's"},
    {"duration", KEY_OWN("hpasim.Duration"), NULL, "whole seconds", .usual = "the load's"},
    {"starts_at", KEY_OWN("string"), NULL, "such as `\"2024-03-01 08:00\"`, in UTC unless offset",
     .usual = "the trace's, else Monday 00:00"},
    {"apps", KEY_TABLE("table<string, @>", APP_KEYS), NULL, "by workload name; `\"*\"` gives defaults"},
    {"dependencies", KEY_TABLE("table<string, @>", DEPENDENCY_KEYS), NULL, "databases, caches and outside APIs, by name"},
    {"control", KEY_TABLE("@", CONTROL_KEYS), NULL, "the control plane"},
    {"cluster", KEY_TABLE("@", CLUSTER_KEYS), NULL, "without it, pods always fit"},
    {"prices", KEY_TABLE("@", PRICE_KEYS)},
    {"events", KEY_TABLE("@[]", EVENT_KEYS), NULL, "a list; each has one action"},
    {"policies", KEY_TABLE("table<string, @>", POLICY_KEYS), NULL, "alternatives for `compare`, by name"},
    {"expect", KEY_TABLE("@", EXPECT_KEYS), NULL, "upper bounds that decide the verdict"},
    {"notes", KEY_OWN("string[]"), NULL, "sentences that lead the assumptions"})};
// clang-format on
