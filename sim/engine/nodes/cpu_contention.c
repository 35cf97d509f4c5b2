#include "sim/engine/nodes/cpu_contention.h"

#include "models/cluster/contention.h"
#include "sim/engine/node.h"
#include "sim/engine/pods/pod_prefetch.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/pods/usage.h"

/* A grant moves in steps of about 1%, so that alike pods stay alike and most seconds change nothing. */
#define GRANT_STEPS_PER_OCTAVE 64
#define LEAST_GRANT_CORES 0.001

/* A node that so many standard deviations would fill has contention now and then, which no steady state
 * shows. Its workloads are simulated for a while. */
#define CHANCE_SIGMAS 3.5
#define CHANCE_SIMULATED_MS (10 * SECOND_MS)

/* What all pods of one app and template on one type of node have in common. */
typedef struct {
    const AppSpec *app;
    const PodTemplate *template;
    const NodeType *node;
    double cap_cores, sidecar_factor;
    double chance_factor; /* by which a node full of such pods may want more than on average */
} PodKind;

struct CpuContention {
    World *world;
    double *least_spare_cores; /* by workload: none of its pods has less; -INFINITY before its first pass */
    GHashTable *seen;          /* the nodes of the pass under way */
    /* Node to the CPU-seconds that its pods have used beyond what it has: as of the last pass, and of this
     * one. */
    GHashTable *debts, *new_debts;
    GArray *claims; /* of CpuClaim */
    PodKind kind;   /* of the latest pod that was checked */
};

/* The CPU of the whole pod for each core that requests burn in its main container. */
static double sidecar_factor(const Pod *pod)
{
    const double main_cpu_s = pod->app->model.cpu_per_request.mean_s;
    double cpu_s = main_cpu_s;
    for (size_t i = 0; i < pod->template->container_count; i++) {
        cpu_s += i == pod->template->main ? 0 : pod->app->containers[i].cpu_per_request_s;
    }
    return cpu_s / main_cpu_s;
}

static double allocatable_cores(const NodeType *node)
{
    return (double)node->allocatable.of[RESOURCE_CPU] / 1000;
}

static const PodKind *kind_of(CpuContention *contention, const Pod *pod)
{
    g_assert(pod->app && pod->template);
    PodKind *kind = &contention->kind;
    const NodeType *node = pod->node ? node_type(pod->node) : NULL;
    if (kind->app != pod->app || kind->template != pod->template || kind->node != node) {
        const TrafficPodState alone = workload_pod_state_on(pod->app, pod->template, node);
        const double variance = node ? service_cpu_variance(&pod->app->model) / allocatable_cores(node) : 0;
        *kind = (PodKind){pod->app,
                          pod->template,
                          node,
                          capacity_cores(&alone),
                          sidecar_factor(pod),
                          1 + CHANCE_SIGMAS * sqrt(variance)};
    }
    return kind;
}

/* What it wants whatever the load. Its `stats` have what it gets. */
static double fixed_cores(const Pod *pod)
{
    return pod->process == PROCESS_STARTING ? usage_fixed_cores(pod, 1) : pod->stats.fixed_microcores / 1e6;
}

/* What requests may burn in a pod before chance may take it over its CPU request: below 0 if it is over
 * without any, and INFINITY if its limit keeps it from that. */
static double spare_cores(CpuContention *contention, const Pod *pod)
{
    if (!pod_is_running(pod)) {
        return INFINITY;
    }
    const PodKind *kind = kind_of(contention, pod);
    const double spare =
        ((double)pod->requests.of[RESOURCE_CPU] / 1000 - fixed_cores(pod)) / kind->sidecar_factor;
    return kind->cap_cores <= spare ? INFINITY : spare / kind->chance_factor;
}

static double request_cores_wanted(const Pod *pod)
{
    return traffic_pod_load(pod->workload->traffic, pod->traffic).wanted_cores;
}

static double wanted_cores(CpuContention *contention, const Pod *pod)
{
    workload_advance(pod->workload);
    const PodKind *kind = kind_of(contention, pod);
    const double wanted = request_cores_wanted(pod);
    return fixed_cores(pod) + MIN(wanted, kind->cap_cores) * kind->sidecar_factor;
}

static void grant(const CpuClaim *claim)
{
    Pod *pod = claim->owner;
    const bool starting = pod->process == PROCESS_STARTING, held = claim->granted_cores < claim->wanted_cores;
    double cores = INFINITY;
    if (starting) {
        process_share_startup(pod,
                              held ? fmax(claim->granted_cores, LEAST_GRANT_CORES) /
                                         fmax(claim->wanted_cores, LEAST_GRANT_CORES)
                                   : 1,
                              CONTENTION_PERIOD_MS);
    }
    if (held) {
        /* A start that ends before the next pass leaves its CPU to the requests. */
        const double fixed = starting ? usage_idle_cores(pod) : fixed_cores(pod);
        const double left = (claim->granted_cores - fixed) / sidecar_factor(pod);
        cores = exp2(floor(log2(fmax(left, LEAST_GRANT_CORES)) * GRANT_STEPS_PER_OCTAVE) /
                     GRANT_STEPS_PER_OCTAVE);
    }
    if (cores != pod->granted_cores) {
        pod->granted_cores = cores;
        pod_update(pod);
    }
}

/* In rounds, so that the waits for memory overlap. */
static GArray *list_claims(CpuContention *contention, const Node *node)
{
    GArray *claims = g_array_set_size(contention->claims, node->pods.length);
    CpuClaim *all = (CpuClaim *)(void *)claims->data;
    guint count = 0;
    for (const GList *link = node->pods.head; link; link = link->next) {
        Pod *pod = link->data;
        __builtin_prefetch(pod);
        __builtin_prefetch(&pod->stats.fixed_microcores);
        all[count++].owner = pod;
    }
    count = 0;
    for (guint i = 0; i < claims->len; i++) {
        Pod *pod = all[i].owner;
        if (pod_is_running(pod)) {
            all[count++] = (CpuClaim){.request_milli = pod->requests.of[RESOURCE_CPU], .owner = pod};
        }
    }
    for (guint i = 0; i < count; i++) {
        all[i].wanted_cores = wanted_cores(contention, all[i].owner);
    }
    return g_array_set_size(claims, count);
}

static void simulate_if_chance_fills(CpuContention *contention, const GArray *claims, double cores)
{
    double wanted = 0, most = 0, variance = 0;
    for (guint i = 0; i < claims->len; i++) {
        const CpuClaim *claim = &g_array_index(claims, CpuClaim, i);
        const Pod *pod = claim->owner;
        const PodKind *kind = kind_of(contention, pod);
        const double for_requests = claim->wanted_cores - fixed_cores(pod);
        wanted += claim->wanted_cores;
        most += fixed_cores(pod) + (for_requests > 0 ? kind->cap_cores * kind->sidecar_factor : 0);
        variance += for_requests * kind->sidecar_factor * service_cpu_variance(&pod->app->model);
    }
    const bool may_fill = most > cores && variance > 0 && wanted + CHANCE_SIGMAS * sqrt(variance) > cores;
    for (guint i = 0; may_fill && i < claims->len; i++) {
        const Workload *workload = ((const Pod *)g_array_index(claims, CpuClaim, i).owner)->workload;
        traffic_simulate_until(workload->traffic, workload_now_ms(workload) + CHANCE_SIMULATED_MS);
    }
}

/* Since the last pass. */
static double used_cores(CpuContention *contention, const Pod *pod)
{
    const TimeMs now_ms = workload_now_ms(pod->workload);
    const double cpu_s =
        usage_counter(pod, now_ms).cpu_s - usage_counter(pod, now_ms - CONTENTION_PERIOD_MS).cpu_s;
    const double running_s = time_to_s(MIN(now_ms - pod->process_start_ms, CONTENTION_PERIOD_MS));
    return pod->stats.fixed_microcores / 1e6 * running_s + cpu_s * kind_of(contention, pod)->sidecar_factor;
}

/* Grants hold for a second, in which a pod that is not held back may take more than it wanted, and one that
 * is may lack what another leaves. The next grants make up for both, so that over time a busy node gives just
 * what it has. Returns what is left to share out. */
static double repay_debt(CpuContention *contention, const Node *node, const GArray *claims, double cores)
{
    const double *before = g_hash_table_lookup(contention->debts, node);
    double debt_s = (before ? *before : 0) - cores;
    bool held = false;
    for (guint i = 0; contention->world->clock.now_ms > 0 && i < claims->len; i++) {
        const Pod *pod = g_array_index(claims, CpuClaim, i).owner;
        debt_s += used_cores(contention, pod);
        held |= isfinite(pod->granted_cores);
    }
    debt_s = MAX(debt_s, held ? -cores / 2 : 0);
    if (fabs(debt_s) < LEAST_GRANT_CORES) {
        return cores;
    }
    g_hash_table_insert(contention->new_debts, (Node *)node, g_memdup2(&debt_s, sizeof debt_s));
    return MAX(cores - debt_s, cores / 4);
}

static void share_cpu(CpuContention *contention, const Node *node)
{
    const double cores = allocatable_cores(node_type(node));
    GArray *claims = list_claims(contention, node);
    CpuClaim *first = (CpuClaim *)(void *)claims->data;
    if (contention->world->engine == TRAFFIC_FLOW) {
        simulate_if_chance_fills(contention, claims, cores);
    }
    contention_share_cpu(first, claims->len, repay_debt(contention, node, claims, cores));
    for (guint i = 0; i < claims->len; i++) {
        grant(&first[i]);
    }
}

/* Without reading any pod. It may err to yes. */
static bool may_contend(const CpuContention *contention, Workload *workload)
{
    const double least = contention->least_spare_cores[workload->index];
    if (workload->stats.contended == 0 && least == INFINITY) {
        return false;
    }
    workload_advance(workload);
    return workload->stats.contended > 0 || traffic_most_wanted_cores(workload->traffic) > least;
}

/* Also renews what is known of the workload's spare cores. */
static void share_cpu_around(CpuContention *contention, const Workload *workload)
{
    double *least = &contention->least_spare_cores[workload->index];
    *least = INFINITY;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod_in_turn(workload, i);
        if (i + POD_FETCH_LEAD < workload->pods->len) {
            __builtin_prefetch(&workload_pod(workload, i + POD_FETCH_LEAD)->node);
            __builtin_prefetch(&workload_pod(workload, i + POD_FETCH_LEAD)->stats.fixed_microcores);
        }
        const double spare = spare_cores(contention, pod);
        *least = MIN(*least, spare);
        if (pod_is_running(pod) && (isfinite(pod->granted_cores) || request_cores_wanted(pod) > spare) &&
            pod->node && g_hash_table_add(contention->seen, pod->node)) {
            share_cpu(contention, pod->node);
        }
    }
}

void cpu_contention_pass(CpuContention *contention, const GArray *workloads)
{
    for (guint i = 0; i < workloads->len; i++) {
        Workload *workload = &contention->world->workloads[g_array_index(workloads, size_t, i)];
        if (may_contend(contention, workload)) {
            share_cpu_around(contention, workload);
        }
    }
    GHashTable *repaid = contention->debts;
    contention->debts = contention->new_debts;
    contention->new_debts = repaid;
    g_hash_table_remove_all(repaid);
    g_hash_table_remove_all(contention->seen);
}

bool cpu_contention_is_possible(const WorkloadSpec *spec)
{
    bool burns = workload_has_traffic(spec) || spec->app.startup_cores > 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        burns |= spec->app.containers[i].idle_cores > 0;
    }
    return burns;
}

void cpu_contention_notice_pod(CpuContention *contention, const Pod *pod)
{
    double *least = &contention->least_spare_cores[pod->workload_index];
    if (*least > -INFINITY) {
        *least = fmin(*least, spare_cores(contention, pod));
    }
}

CpuContention *cpu_contention_new(World *world)
{
    CpuContention *contention = g_new(CpuContention, 1);
    *contention = (CpuContention){.world = world,
                                  .least_spare_cores = g_new(double, world->workload_count),
                                  .seen = g_hash_table_new(NULL, NULL),
                                  .debts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .new_debts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                  .claims = g_array_new(FALSE, FALSE, sizeof(CpuClaim))};
    for (size_t i = 0; i < world->workload_count; i++) {
        contention->least_spare_cores[i] = -INFINITY;
    }
    return contention;
}

void cpu_contention_free(CpuContention *contention)
{
    g_free(contention->least_spare_cores);
    g_hash_table_unref(contention->seen);
    g_hash_table_unref(contention->debts);
    g_hash_table_unref(contention->new_debts);
    g_array_unref(contention->claims);
    g_free(contention);
}
