#include "sim/engine/nodes/pressure.h"

#include "models/cluster/contention.h"
#include "sim/engine/nodes.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/engine/pods/process.h"
#include "sim/engine/pods/usage.h"
#include "sim/spec/format.h"

#define SHARING_PERIOD_MS SECOND_MS
#define EVICTION_PERIOD_MS (10 * SECOND_MS)

/* A grant moves in steps of about 1%, so that alike pods stay alike and most seconds change nothing. */
#define GRANT_STEPS_PER_OCTAVE 64
#define LEAST_GRANT_CORES 0.001

/* A node that so many standard deviations would fill is crowded now and then, which no steady state shows.
 * Its workloads are simulated for a while. */
#define CHANCE_SIGMAS 3.5
#define CHANCE_SIMULATED_MS (10 * SECOND_MS)

/* A workload that does more than sit within its requests. */
typedef struct {
    bool watched;
    bool memory_may_grow;
    double spare_cores; /* none of its pods has less; see spare_cores */
} PressureCandidate;

/* What all pods of one app and template on one type of node have in common. */
typedef struct {
    const AppSpec *app;
    const PodTemplate *template;
    const NodeType *node;
    double cap_cores, sidecar_factor;
    double chance_factor; /* by which a node full of such pods may want more than on average */
} PodKind;

struct Pressure {
    World *world;
    Timer timer;
    PressureCandidate *suspects; /* by workload */
    GArray *watched;             /* of their indexes */
    GHashTable *seen;            /* the nodes of the pass under way */
    /* Node to the CPU-seconds that its pods have used beyond what it has: as of the last pass, and of this
     * one. */
    GHashTable *debts, *new_debts;
    GArray *claims; /* of CpuClaim */
    PodKind kind;   /* of the latest pod that was looked at */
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

static const PodKind *kind_of(Pressure *pressure, const Pod *pod)
{
    g_assert(pod->app && pod->template);
    PodKind *kind = &pressure->kind;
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

/* What it wants whatever the load. The tally has what it gets. */
static double fixed_cores(const Pod *pod)
{
    return pod->process == PROCESS_STARTING ? usage_fixed_cores(pod, 1) : pod->stats.fixed_microcores / 1e6;
}

/* What requests may burn in a pod before chance may take it over its CPU request: below 0 if it is over
 * without any, and INFINITY if its limit keeps it from that. */
static double spare_cores(Pressure *pressure, const Pod *pod)
{
    if (!pod_is_running(pod)) {
        return INFINITY;
    }
    const PodKind *kind = kind_of(pressure, pod);
    const double spare =
        ((double)pod->requests.of[RESOURCE_CPU] / 1000 - fixed_cores(pod)) / kind->sidecar_factor;
    return kind->cap_cores <= spare ? INFINITY : spare / kind->chance_factor;
}

void pressure_notice_pod(Pressure *pressure, const Pod *pod)
{
    PressureCandidate *suspect = pressure ? &pressure->suspects[pod->workload_index] : NULL;
    if (suspect && suspect->watched) {
        suspect->spare_cores = fmin(suspect->spare_cores, spare_cores(pressure, pod));
    }
}

static double request_cores_wanted(const Pod *pod)
{
    return traffic_pod_load(pod->workload->traffic, pod->traffic).wanted_cores;
}

static double wanted_cores(Pressure *pressure, const Pod *pod)
{
    workload_advance(pod->workload);
    const PodKind *kind = kind_of(pressure, pod);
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
                              SHARING_PERIOD_MS);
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
static GArray *list_claims(Pressure *pressure, const Node *node)
{
    GArray *claims = g_array_set_size(pressure->claims, node_pods(node)->length);
    CpuClaim *all = (CpuClaim *)(void *)claims->data;
    guint count = 0;
    for (const GList *link = node_pods(node)->head; link; link = link->next) {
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
        all[i].wanted_cores = wanted_cores(pressure, all[i].owner);
    }
    return g_array_set_size(claims, count);
}

static void simulate_if_chance_fills(Pressure *pressure, const GArray *claims, double cores)
{
    double wanted = 0, most = 0, variance = 0;
    for (guint i = 0; i < claims->len; i++) {
        const CpuClaim *claim = &g_array_index(claims, CpuClaim, i);
        const Pod *pod = claim->owner;
        const PodKind *kind = kind_of(pressure, pod);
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
static double used_cores(Pressure *pressure, const Pod *pod)
{
    const TimeMs now_ms = workload_now_ms(pod->workload);
    const double cpu_s =
        usage_counter(pod, now_ms).cpu_s - usage_counter(pod, now_ms - SHARING_PERIOD_MS).cpu_s;
    const double running_s = time_to_s(MIN(now_ms - pod->process_start_ms, SHARING_PERIOD_MS));
    return pod->stats.fixed_microcores / 1e6 * running_s + cpu_s * kind_of(pressure, pod)->sidecar_factor;
}

/* Grants hold for a second, in which a pod that is not held back may take more than it wanted, and one that
 * is may lack what another leaves. The next grants make up for both, so that over time a busy node gives just
 * what it has. Returns what is left to share out. */
static double repay_debt(Pressure *pressure, const Node *node, const GArray *claims, double cores)
{
    const double *before = g_hash_table_lookup(pressure->debts, node);
    double debt_s = (before ? *before : 0) - cores;
    bool held = false;
    for (guint i = 0; pressure->world->clock.now_ms > 0 && i < claims->len; i++) {
        const Pod *pod = g_array_index(claims, CpuClaim, i).owner;
        debt_s += used_cores(pressure, pod);
        held |= isfinite(pod->granted_cores);
    }
    debt_s = MAX(debt_s, held ? -cores / 2 : 0);
    if (fabs(debt_s) < LEAST_GRANT_CORES) {
        return cores;
    }
    g_hash_table_insert(pressure->new_debts, (Node *)node, g_memdup2(&debt_s, sizeof debt_s));
    return MAX(cores - debt_s, cores / 4);
}

static void share_cpu(Pressure *pressure, const Node *node)
{
    const double cores = allocatable_cores(node_type(node));
    GArray *claims = list_claims(pressure, node);
    CpuClaim *first = (CpuClaim *)(void *)claims->data;
    if (pressure->world->engine == TRAFFIC_FLOW) {
        simulate_if_chance_fills(pressure, claims, cores);
    }
    contention_share_cpu(first, claims->len, repay_debt(pressure, node, claims, cores));
    for (guint i = 0; i < claims->len; i++) {
        grant(&first[i]);
    }
}

static void evict_if_full(const Node *node)
{
    Pod *victim = NULL;
    MemoryClaim worst = {0};
    double used_bytes = 0;
    for (const GList *link = node_pods(node)->head; link; link = link->next) {
        Pod *pod = link->data;
        const MemoryClaim claim = {pod_memory_bytes(pod), (double)pod->requests.of[RESOURCE_MEMORY],
                                   pod->template->priority};
        used_bytes += claim.used_bytes;
        if (pod_is_running(pod) && !pod->terminating &&
            (!victim || contention_compare_for_eviction(&claim, &worst) < 0)) {
            victim = pod;
            worst = claim;
        }
    }
    const double allocatable_bytes = (double)node_type(node)->allocatable.of[RESOURCE_MEMORY];
    if (victim && used_bytes > allocatable_bytes) {
        g_autofree char *why = g_strdup_printf(
            "the node's pods used more than its %s of memory; this one used %s and requests %s",
            format_bytes(allocatable_bytes).text, format_bytes(worst.used_bytes).text,
            format_bytes(worst.request_bytes).text);
        pod_announce(victim, (Event){.kind = EVENT_POD_EVICTED, .text = why});
        pod_evict(victim);
    }
}

static bool is_first_visit(Pressure *pressure, const Node *node)
{
    return node && g_hash_table_add(pressure->seen, (Node *)node);
}

/* Without a look at any pod. It may err to yes. */
static bool may_contend(Workload *workload, const PressureCandidate *suspect)
{
    if (workload->stats.contended == 0 && suspect->spare_cores == INFINITY) {
        return false;
    }
    workload_advance(workload);
    return workload->stats.contended > 0 ||
           traffic_most_wanted_cores(workload->traffic) > suspect->spare_cores;
}

/* Also renews what is known of the workload's spare cores. */
static void share_cpu_around(Pressure *pressure, const Workload *workload, PressureCandidate *suspect)
{
    suspect->spare_cores = INFINITY;
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod_in_turn(workload, i);
        if (i + POD_FETCH_LEAD < workload->pods->len) {
            __builtin_prefetch(&workload_pod(workload, i + POD_FETCH_LEAD)->node);
            __builtin_prefetch(&workload_pod(workload, i + POD_FETCH_LEAD)->stats.fixed_microcores);
        }
        const double spare = spare_cores(pressure, pod);
        suspect->spare_cores = MIN(suspect->spare_cores, spare);
        if (pod_is_running(pod) && (isfinite(pod->granted_cores) || request_cores_wanted(pod) > spare) &&
            is_first_visit(pressure, pod->node)) {
            share_cpu(pressure, pod->node);
        }
    }
}

static void evict_around(Pressure *pressure, const Workload *workload)
{
    for (guint i = 0; i < workload->pods->len; i++) {
        const Pod *pod = workload_pod_in_turn(workload, i);
        if (pod_memory_bytes(pod) > (double)pod->requests.of[RESOURCE_MEMORY] &&
            is_first_visit(pressure, pod->node)) {
            evict_if_full(pod->node);
        }
    }
}

static void tick(void *owner)
{
    Pressure *pressure = owner;
    World *world = pressure->world;
    for (guint i = 0; i < pressure->watched->len; i++) {
        const size_t index = g_array_index(pressure->watched, size_t, i);
        if (may_contend(&world->workloads[index], &pressure->suspects[index])) {
            share_cpu_around(pressure, &world->workloads[index], &pressure->suspects[index]);
        }
    }
    GHashTable *repaid = pressure->debts;
    pressure->debts = pressure->new_debts;
    pressure->new_debts = repaid;
    g_hash_table_remove_all(repaid);
    g_hash_table_remove_all(pressure->seen);
    for (guint i = 0; world->clock.now_ms % EVICTION_PERIOD_MS == 0 && i < pressure->watched->len; i++) {
        const size_t index = g_array_index(pressure->watched, size_t, i);
        if (pressure->suspects[index].memory_may_grow) {
            evict_around(pressure, &world->workloads[index]);
        }
    }
    g_hash_table_remove_all(pressure->seen);
    clock_set(&world->clock, &pressure->timer, world->clock.now_ms + SHARING_PERIOD_MS, PRIORITY_SCHEDULER,
              tick, pressure);
}

static bool burns_cpu(const WorkloadSpec *spec)
{
    bool burns = spec->app.model.load || spec->app.startup_cores > 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        burns |= spec->app.containers[i].idle_cores > 0;
    }
    return burns;
}

static bool memory_may_pass_request(const WorkloadSpec *spec)
{
    double base_bytes = 0;
    for (size_t i = 0; i < spec->pod.container_count; i++) {
        const MemoryUse *use = &spec->app.containers[i].memory;
        if (use->leak_bytes_per_hour > 0 || use->per_request_bytes > 0) {
            return true;
        }
        base_bytes += use->base_bytes;
    }
    return spec->vpa || base_bytes > (double)pod_template_requests(&spec->pod).of[RESOURCE_MEMORY];
}

void pressure_reconfigure(Pressure *pressure)
{
    World *world = pressure->world;
    for (size_t i = 0; world->spec->cluster.present && i < world->workload_count; i++) {
        const WorkloadSpec *spec = &world->spec->workloads[i];
        PressureCandidate *suspect = &pressure->suspects[i];
        suspect->memory_may_grow |= memory_may_pass_request(spec);
        if (!suspect->watched && (burns_cpu(spec) || suspect->memory_may_grow)) {
            suspect->watched = true;
            suspect->spare_cores = -INFINITY; /* until its pods have been looked at */
            g_array_append_val(pressure->watched, i);
        }
    }
    if (pressure->watched->len > 0 && !timer_is_set(&pressure->timer)) {
        clock_set(&world->clock, &pressure->timer, time_floor(world->clock.now_ms + SECOND_MS - 1),
                  PRIORITY_SCHEDULER, tick, pressure);
    }
}

Pressure *pressure_new(World *world)
{
    Pressure *pressure = g_new(Pressure, 1);
    *pressure = (Pressure){.world = world,
                           .suspects = g_new0(PressureCandidate, world->workload_count),
                           .watched = g_array_new(FALSE, FALSE, sizeof(size_t)),
                           .seen = g_hash_table_new(NULL, NULL),
                           .debts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .new_debts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           .claims = g_array_new(FALSE, FALSE, sizeof(CpuClaim))};
    pressure_reconfigure(pressure);
    return pressure;
}

void pressure_free(Pressure *pressure)
{
    clock_stop(&pressure->world->clock, &pressure->timer);
    g_free(pressure->suspects);
    g_array_unref(pressure->watched);
    g_hash_table_unref(pressure->seen);
    g_hash_table_unref(pressure->debts);
    g_hash_table_unref(pressure->new_debts);
    g_array_unref(pressure->claims);
    g_free(pressure);
}
