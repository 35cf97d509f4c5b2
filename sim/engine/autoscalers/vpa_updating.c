/* One run of the VPA's updater over a workload. */
#include "sim/engine/autoscalers/vpa_adapter.h"
#include "sim/engine/autoscalers/vpa_steps.h"
#include "sim/engine/controllers/replica_set.h"
#include "sim/engine/nodes/nodes.h"
#include "sim/engine/pods/budgets.h"
#include "sim/engine/pods/pod_memory.h"
#include "sim/spec/format.h"

#define FIRST_MINOR_WITH_RESIZE 33

/* The API server turns the request down, so the updater knows at once. */
#define REFUSED_MS (-1)

/* What keeps a resize from happening now. The updater gives up once it has waited for longer than the
 * timeout.
 */
typedef struct {
    const char *why; /* NULL: nothing */
    TimeMs timeout_ms;
} Obstacle;

static bool is_pending(const Pod *pod)
{
    return pod->process == PROCESS_NOT_STARTED;
}

static bool quota_allows(const Pod *pod, const PodTemplate *to)
{
    const World *world = pod->workload->world;
    const size_t namespace = pod->workload->spec->namespace_index;
    QuotaAmounts others = world->quota_used[namespace];
    admission_charge(&others, pod->template, -1);
    for (size_t i = 0; i < world->spec->namespaces[namespace].quota_count; i++) {
        g_autofree char *why =
            admission_check_quota(&world->spec->namespaces[namespace].quotas[i], &others, to);
        if (why) {
            return false;
        }
    }
    return true;
}

static bool uses_more_than(const Pod *pod, const PodTemplate *to)
{
    for (size_t i = 0; i < to->container_count; i++) {
        const int64_t limit = to->containers[i].limits.of[RESOURCE_MEMORY];
        if (limit > 0 && pod_memory_container_now_bytes(pod, i) > (double)limit) {
            return true;
        }
    }
    return false;
}

static Obstacle obstacle_to(const Pod *pod, AdmissionRequest to)
{
    if (pod->workload->world->spec->kubernetes.minor < FIRST_MINOR_WITH_RESIZE) {
        return (Obstacle){"resizing in place needs Kubernetes 1.33", REFUSED_MS};
    }
    if (!vpa_keeps_quality_of_service(pod->template, to.template)) {
        return (Obstacle){"its quality of service would change", REFUSED_MS};
    }
    if (to.refusal || !quota_allows(pod, to.template)) {
        return (Obstacle){to.refusal ? to.refusal : "a quota would be exceeded", REFUSED_MS};
    }
    switch (nodes_fit_resize(pod, pod_template_requests(to.template))) {
    case RESIZE_INFEASIBLE:
        return (Obstacle){"its node is too small", 0};
    case RESIZE_DEFERRED:
        return (Obstacle){"its node has too few free resources now", 5 * MINUTE_MS};
    case RESIZE_FITS:
        break;
    }
    return (Obstacle){uses_more_than(pod, to.template) ? "it uses more memory than the new limit" : NULL, 0};
}

static void announce_change(const Pod *pod, EventKind kind, const PodTemplate *to)
{
    const Resources requests = pod_template_requests(to);
    g_autofree char *text = g_strdup_printf("cpu %s to %s, memory %s to %s",
                                            format_cores((double)pod->requests.of[RESOURCE_CPU] / 1000).text,
                                            format_cores((double)requests.of[RESOURCE_CPU] / 1000).text,
                                            format_bytes((double)pod->requests.of[RESOURCE_MEMORY]).text,
                                            format_bytes((double)requests.of[RESOURCE_MEMORY]).text);
    pod_announce(pod, (Event){.kind = kind, .text = text});
}

static VpaAction evict(VpaCandidate *candidate)
{
    Pod *pod = candidate->pod;
    if (!budgets_let_go(pod)) {
        return VPA_ACTION_BUDGET;
    }
    AdmissionRequest next = {.template = &pod->owner->spec->pod};
    vpa_admit(pod->owner, &next);
    announce_change(pod, EVENT_VPA_EVICTED, next.template);
    return budgets_evict(pod, DELETED_BY_VPA) ? VPA_ACTION_EVICTED : VPA_ACTION_BUDGET;
}

static VpaAction resize(VpaCandidate *candidate)
{
    Pod *pod = candidate->pod;
    const AdmissionRequest to = vpa_adapter_size(pod->owner, pod->template);
    const Obstacle obstacle = obstacle_to(pod, to);
    const TimeMs now_ms = workload_now_ms(pod->workload);
    VpaPod *state = vpa_adapter_pod(pod);
    candidate->verdict.obstacle = obstacle.why;
    if (!obstacle.why) {
        state->waits_since_ms = TIME_NEVER;
        announce_change(pod, EVENT_VPA_RESIZED, to.template);
        nodes_resize(pod, to.template);
        return VPA_ACTION_RESIZED;
    }
    if (state->waits_since_ms == TIME_NEVER) {
        state->waits_since_ms = now_ms;
        pod_announce(pod, (Event){.kind = EVENT_VPA_RESIZE_HELD, .text = obstacle.why});
    }
    return now_ms - state->waits_since_ms > obstacle.timeout_ms ? VPA_ACTION_FAILED : VPA_ACTION_WAITS;
}

/* Adds a VpaVerdict for each pod to `verdicts`, unless that is NULL. */
static void update_set(const ReplicaSet *set, const VpaStatus *status, GArray *verdicts)
{
    static const VpaClient CLIENT = {evict, resize};
    const Workload *workload = set->owner.workload;
    g_autofree VpaCandidate *candidates = g_new(VpaCandidate, workload->pods->len);
    size_t count = 0;
    for (guint i = 0; i < workload->pods->len; i++) {
        Pod *pod = workload_pod(workload, i);
        if (pod->owner != &set->owner || pod->terminating || pod->times.scheduled_ms == TIME_NEVER) {
            continue;
        }
        const VpaPod *state = vpa_adapter_pod(pod);
        candidates[count++] = (VpaCandidate){
            .pod = pod,
            .number = pod->number,
            .template = pod->template,
            .age_ms = is_pending(pod) ? 0 : workload_now_ms(workload) - pod->times.scheduled_ms,
            .pending = is_pending(pod),
            .quick_oom = state->quick_oom && pod->crash_cause == EVENT_POD_OOM_KILLED,
            .resizing = state->waits_since_ms != TIME_NEVER};
    }
    vpa_update_group(status, set->size, candidates, count, &CLIENT);
    for (size_t i = 0; i < count; i++) {
        if (!candidates[i].verdict.priority.due) {
            vpa_adapter_pod(candidates[i].pod)->waits_since_ms = TIME_NEVER;
        }
        if (verdicts) {
            g_array_append_val(verdicts, candidates[i].verdict);
        }
    }
}

void vpa_update_pods(Workload *workload, GArray *steps)
{
    const VpaStatus status = vpa_adapter_status(workload);
    g_autoptr(GArray) verdicts = steps ? g_array_new(FALSE, FALSE, sizeof(VpaVerdict)) : NULL;
    for (guint i = 0; status.spec->mode >= VPA_RECREATE && i < workload->sets->len; i++) {
        update_set(g_ptr_array_index(workload->sets, i), &status, verdicts);
    }
    if (steps) {
        vpa_steps_update(steps, &status, verdicts);
    }
}
