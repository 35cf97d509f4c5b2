/* Every key of a scenario, in one tree of tables (see keys.h) whose root is SCENARIO_KEYS. Beside each
 * section stands the type that its rows are stored in. */
#pragma once

#include "sim/input/document/keys.h"
#include "sim/spec/spec.h"

/* scenario_keys.c */
extern const KeySection SCENARIO_KEYS;
extern const KeySection CONTROL_KEYS; /* ControlSpec */
extern const KeySection EVENT_KEYS;   /* TimedEvent; the first rows are the actions, by TimedKind */

/* When the default of a key of `control` is listed. */
enum {
    IF_HPA = KEY_ALWAYS << 1,
    IF_HPA_WITHOUT_TOLERANCE = KEY_ALWAYS << 2,
    IF_HPA_WITHOUT_WINDOW = KEY_ALWAYS << 3,
};

/* app_keys.c */
extern const KeySection APP_KEYS, WARMUP_KEYS; /* AppSpec */
extern const KeySection CONTAINER_KEYS;        /* ContainerUse */
extern const KeySection MEMORY_KEYS;           /* MemoryUse */
extern const KeySection RESOURCE_KEYS;
extern const KeySection METRIC_KEYS; /* MetricSource */
extern const KeySection WAKE_KEYS;   /* WakeKeys */
extern const KeySection EXPECT_KEYS; /* Expect; the first rows are the bounds, by StatKind */

extern const KeyType KEY_TYPE_DIST, KEY_TYPE_MEAN;
// clang-format off
#define KEY_TIME_PER_REQUEST(Struct, member, low_s) \
    KEY_AT(Struct, member, low_s, 0, Dist: &KEY_TYPE_DIST, double: &KEY_TYPE_MEAN)
// clang-format on

/* When the default of a key of an app, or of its `wake`, is listed. */
enum {
    IF_QUEUE = KEY_ALWAYS << 1,
    IF_HTTP = KEY_ALWAYS << 2,
    IF_USERS = KEY_ALWAYS << 3,
    IF_NO_USERS = KEY_ALWAYS << 4,
    IF_RUNTIME_WORKERS = KEY_ALWAYS << 5, /* nothing has replaced the runtime's number */
    IF_CALLERS_GIVE_UP = KEY_ALWAYS << 6,
    IF_RETRIES = KEY_ALWAYS << 7,
    IF_REQUEST_PROBE = KEY_ALWAYS << 8,
    IF_NOT_KNATIVE = KEY_ALWAYS << 9,
    IF_RANDOM_BALANCE = KEY_ALWAYS << 10,
    IF_SCALED_ON_MEMORY = KEY_ALWAYS << 11,
    IF_SIDECARS = KEY_ALWAYS << 12,
    IF_ROUTE_WITHOUT_TARGET = KEY_ALWAYS << 13,
};

typedef struct {
    TimeMs idle_ms, hold_ms;
    int32_t target_concurrency, max;
} WakeKeys;

/* call_keys.c */
extern const KeySection CALL_KEYS;       /* CallModel */
extern const KeySection DEPENDENCY_KEYS; /* DependencySpec */

/* cluster_keys.c */
extern const KeySection CLUSTER_KEYS;                              /* ClusterKeys */
extern const KeySection POOL_KEYS;                                 /* PoolKeys */
extern const KeySection PRICE_KEYS;                                /* Prices */
extern const KeySection CLUSTER_AUTOSCALER_KEYS;                   /* ClusterAutoscalerOptions */
extern const KeySection KARPENTER_BATCH_KEYS;                      /* KarpenterOptions */
extern const KeySection KARPENTER_RULE_KEYS, KARPENTER_LIMIT_KEYS; /* KarpenterRules */
extern const KeySection BUDGET_KEYS;

enum {
    NODE_AMOUNT_MOST = 1000000 /* of a node's cores, GiB, GPUs or pods */
};

typedef struct {
    NodeAutoscalerKind autoscaler;
    TimeMs boot_ms;
} ClusterKeys;

typedef struct {
    NodePool pool;
    int32_t gpus, max_pods; /* these three go to its type */
    double price_per_hour;
} PoolKeys;
