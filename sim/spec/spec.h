/* Everything that a run simulates, validated and with its defaults filled in. A run is a function of a spec
 * and a seed.
 *
 * A spec owns all that it points to, and does not change once it is resolved, so threads may share it. */
#pragma once

#include "models/cluster/admission.h"
#include "models/cluster/disruption_budget.h"
#include "sim/spec/cluster.h"
#include "sim/spec/dependency.h"
#include "sim/spec/timed_event.h"
#include "sim/spec/workload.h"

/* A phase that is drawn from the seed. */
#define PHASE_RANDOM INT64_C(-1)

typedef struct {
    HpaFlags hpa;
    TimeMs scrape_period_ms, housekeeping_ms;
    TimeMs sync_phase_ms, scrape_phase_ms;
    TimeMs pod_start_ms, endpoint_delay_ms;
    TimeMs node_monitor_grace_ms;
} ControlSpec;

typedef struct {
    const char *name;
    const LimitRangeItem *limit_ranges;
    size_t limit_range_count;
    const Quota *quotas;
    size_t quota_count;
} NamespaceSpec;

/* An object or a field that would change a workload's scaling, and that a run does not simulate. */
typedef struct {
    const char *workload;
    const char *what;        /* a few words, by which --ignore accepts it: "canary steps" */
    const char *consequence; /* a phrase on what the run does instead */
} Unmodelled;

typedef enum {
    ENGINE_AUTO,
    ENGINE_FLOW,
    ENGINE_REQUESTS,
} EngineChoice;

struct Spec {
    Kubernetes kubernetes;
    TimeMs duration_ms; /* whole seconds */
    int64_t starts_at_unix_s;
    bool has_date; /* `starts_at` comes from the user or a trace */
    ControlSpec control;
    ClusterSpec cluster;
    NamespaceSpec *namespaces;
    size_t namespace_count;
    WorkloadSpec *workloads; /* by name, so the order of files does not matter */
    size_t workload_count;
    DependencySpec *dependencies; /* by name */
    size_t dependency_count;
    const size_t *call_order; /* of all services (services.h), callers first; NULL if nothing calls */
    const char *picked;       /* the name of the workload to show, or NULL for all */
    bool load_is_named;       /* a trace says which workloads have traffic */
    const char
        *series_left_out;  /* the names of its series that no workload gets, if they have traffic; or NULL */
    double share_left_out; /* their part of its traffic; NAN if unknown */
    PriorityClass *priority_classes;
    size_t priority_class_count;
    DaemonSet *daemon_sets;
    size_t daemon_set_count;
    DisruptionBudget *budgets;
    size_t budget_count;
    TimedEvent *events; /* by time */
    size_t event_count;
    Expect expect;
    SteadyTables *steady_tables; /* a cache that the specs of one command share; it changes no result */
    GArray *not_modelled;        /* of Unmodelled */
    const bool *withheld; /* by workload: it has a gap, or its calls reach one (gaps.h); NULL without gaps */
    bool withheld_set_aside; /* the question is about the other workloads, so no bound covers those */
    GPtrArray *assumptions;  /* sentences */
    GHashTable *weights;     /* of those sentences that are not ordinary */
    GArray *owned;
};

Spec *spec_new(void);
void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

/* NULL if there is none of that name. */
const WorkloadSpec *spec_workload_named(const Spec *spec, const char *name);

/* NULL unless there are several workloads and one of them is picked. */
const WorkloadSpec *spec_picked_among_several(const Spec *spec);

/* Whether the top level has this bound on service and the workload must meet it. Among several workloads,
 * one's own bound takes its place. One that only calls reach is judged through its callers, unless
 * it is a queue and the bound is not on latency. */
bool spec_top_bound_covers(const Spec *spec, const WorkloadSpec *workload, StatKind kind);

/* The tightest limit on service that the workload must meet; NAN if it has none. */
double spec_limit_for(const Spec *spec, const WorkloadSpec *workload, StatKind kind);

/* For building a spec: memory that lives as long as it does. */
void *spec_own(Spec *spec, void *thing, GDestroyNotify release);
#define spec_alloc(spec, Type, count) ((Type *)spec_own(spec, g_new0(Type, count), g_free))
const char *spec_printf(Spec *spec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lists something that shapes the result and that the user did not say. */
void spec_assume(Spec *spec, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Withholds the workload's verdict. The texts are copied, and a repeat is dropped. */
void spec_not_modelled(Spec *spec, const char *workload, const char *what, const char *consequence);

/* A screen that cannot list all assumptions shows the heaviest. */
typedef enum {
    ASSUMPTION_ORDINARY,
    ASSUMPTION_ABOUT_APP,
    ASSUMPTION_OMISSION, /* the run leaves out something that the user gave */
} AssumptionWeight;

void spec_assume_weighted(Spec *spec, AssumptionWeight weight, const char *format, ...) G_GNUC_PRINTF(3, 4);
void spec_weigh(Spec *spec, const char *assumption, AssumptionWeight weight);
AssumptionWeight spec_weight_of(const Spec *spec, const char *assumption);
