#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"

// clang-format off
const KeySection CALL_KEYS = {"Call", "calls", .keys = KEY_ROWS(
    {"to", KEY_OWN("string"), NULL, "a workload or a dependency", .required = true},
    {"per_request", KEY_NUMBER(CallModel, per_request, 0, LIMIT_CALLS_PER_ENTRY), "1", "a fraction is a chance"},
    {"parallel", KEY_BOOL(CallModel, parallel), "false", "the entry's calls go at once"},
    {"optional", KEY_BOOL(CallModel, optional), "false", "its failure does not fail the request"},
    {"timeout", KEY_DURATION(CallModel, timeout_s, 1, LIMIT_DURATION_MS), NULL,
     "of one try, with its wait for a connection", .usual = "the callee's; 30s for a dependency", .endless = "never"},
    {"retries", KEY_INTEGER(CallModel, retries, 0, 100), NULL, "after a failure", .usual = "the callee's"},
    {"retry_backoff", KEY_DURATION(CallModel, retry_backoff_s, 0, LIMIT_DURATION_MS), NULL,
     "the first pause; doubles, with jitter", .usual = "the callee's"},
    {"pool", KEY_INTEGER(CallModel, pool, 1, LIMIT_POOL), NULL, "connections that each pod holds open",
     .usual = "one for each call under way"})};

const KeySection DEPENDENCY_KEYS = {"Dependency", "dependencies", .keys = KEY_ROWS(
    {"time", KEY_TIME_PER_REQUEST(DependencySpec, model.cpu_per_request, 1e-6), NULL,
     "of a request: an exponential's mean, or a `dist`", .required = true},
    {"concurrency", KEY_INTEGER(DependencySpec, concurrency, 1, 1000000), "unlimited",
     "requests that it serves at once; others queue", .endless = "unlimited", .listed = KEY_ALWAYS},
    {"max_connections", KEY_INTEGER(DependencySpec, model.max_connections, 1, INT32_MAX), "unlimited",
     "of all callers together", .endless = "unlimited", .listed = KEY_ALWAYS})};
// clang-format on
