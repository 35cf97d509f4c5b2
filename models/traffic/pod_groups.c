#include "models/traffic/pod_groups.h"

#include "models/base/compare.h"
#include "models/traffic/requests/delivery.h"

/* How far the pods of a group may have differed, as a share of the larger value. */
#define ALIKE_BACKLOG 0.25
#define ALIKE_CONNECTIONS 0.02

void pod_groups_init(PodGroups *groups, Dispatcher *dispatcher, TimeMs history_ms, uint64_t key)
{
    *groups = (PodGroups){.dispatcher = dispatcher,
                          .key = key,
                          .history_ms = history_ms,
                          .history_size = UINT64_C(1) << g_bit_storage((gulong)(history_ms / SECOND_MS + 1)),
                          .memberships = g_array_new(FALSE, TRUE, sizeof(Membership)),
                          .free_handles = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .size = 1};
}

static Membership *membership_of(const PodGroups *groups, uint32_t pod)
{
    return &g_array_index(groups->memberships, Membership, pod);
}

static PodGroup *group_at(const PodGroups *groups, guint index)
{
    return groups->dispatcher->endpoints->pdata[index];
}

static int32_t size_of(const PodGroup *group)
{
    return group->endpoint.server.weight;
}

static void unref(PodGroup *group)
{
    if (--group->references == 0) {
        g_free(group);
    }
}

static void forget_earlier(Membership *membership)
{
    for (Membership *earlier = g_steal_pointer(&membership->earlier), *next; earlier; earlier = next) {
        next = earlier->earlier;
        unref(earlier->group);
        g_free(earlier);
    }
}

static void shrink(PodGroups *groups, PodGroup *group)
{
    groups->dispatcher->stale = true;
    if (--group->endpoint.server.weight == 0) {
        dispatcher_remove(groups->dispatcher, &group->endpoint);
        server_clear(&group->endpoint.server);
    }
}

static void leave(PodGroups *groups, Membership *membership)
{
    shrink(groups, membership->group);
    forget_earlier(membership);
    g_clear_pointer(&membership->group, unref);
}

void pod_groups_clear(PodGroups *groups)
{
    for (uint32_t pod = 0; pod < groups->memberships->len; pod++) {
        if (membership_of(groups, pod)->group) {
            leave(groups, membership_of(groups, pod));
        }
    }
    g_array_unref(groups->memberships);
    g_array_unref(groups->free_handles);
}

/* Without pods yet. */
static PodGroup *group_new(PodGroups *groups, const Endpoint *endpoint, uint32_t for_pod)
{
    PodGroup *group = g_malloc(sizeof(PodGroup) + groups->history_size * sizeof(TrafficUsage));
    *group = (PodGroup){.endpoint = *endpoint};
    group->endpoint.server.weight = 0;
    group->endpoint.order = for_pod;
    dispatcher_add(groups->dispatcher, &group->endpoint);
    return group;
}

static PodGroup *group_copy(PodGroups *groups, const PodGroup *group, uint32_t for_pod)
{
    PodGroup *copy = group_new(groups, &group->endpoint, for_pod);
    copy->endpoint.server = server_copy(&group->endpoint.server, groups->key + for_pod);
    copy->endpoint.server.weight = 0;
    copy->last_offered = group->last_offered;
    return copy;
}

/* `used` is the pod's own, and `share` its part of the connections. */
static Membership join(PodGroups *groups, PodGroup *group, TrafficUsage used, double share, TimeMs now_ms)
{
    Endpoint *endpoint = &group->endpoint;
    group->references++;
    endpoint->share += (share - endpoint->share) / ++endpoint->server.weight;
    groups->dispatcher->stale = true;
    return (Membership){
        .group = group, .since_ms = now_ms, .offset = traffic_usage_since(used, endpoint->used)};
}

static void move(PodGroups *groups, uint32_t pod, PodGroup *to, double share, TimeMs now_ms)
{
    Membership *membership = membership_of(groups, pod);
    Membership *past = g_memdup2(membership, sizeof *membership);
    const TrafficUsage used =
        traffic_usage_since(past->group->endpoint.used, traffic_usage_since((TrafficUsage){0}, past->offset));
    *membership = join(groups, to, used, share, now_ms);
    membership->earlier = past;
    shrink(groups, past->group);
    while (past->earlier && past->since_ms >= now_ms - groups->history_ms - SECOND_MS) {
        past = past->earlier;
    }
    forget_earlier(past);
}

static bool are_near(double one, double other, double share)
{
    return fabs(one - other) <= share * fmax(one, other);
}

static bool is_alike(const PodGroups *groups, const PodGroup *group, const TrafficPodState *state,
                     double share, int64_t held)
{
    const Endpoint *endpoint = &group->endpoint;
    const bool sticky = dispatcher_model(groups->dispatcher)->connection_lifetime_s > 0;
    return !state->takes_one && capacity_same_pod(&endpoint->server.state, state) &&
           are_near((double)endpoint->server.held, (double)held, ALIKE_BACKLOG) &&
           (!sticky || are_near(endpoint->share, share, ALIKE_CONNECTIONS));
}

/* One that has a place left, or NULL. */
static PodGroup *find_alike(const PodGroups *groups, const TrafficPodState *state, double share, int64_t held)
{
    for (guint i = groups->size > 1 ? groups->dispatcher->endpoints->len : 0; i-- > 0;) {
        PodGroup *group = group_at(groups, i);
        if (size_of(group) < groups->size && is_alike(groups, group, state, share, held)) {
            return group;
        }
    }
    return NULL;
}

static uint32_t take_handle(PodGroups *groups)
{
    GArray *free_handles = groups->free_handles;
    if (free_handles->len == 0) {
        return g_array_set_size(groups->memberships, groups->memberships->len + 1)->len - 1;
    }
    const uint32_t pod = g_array_index(free_handles, uint32_t, free_handles->len - 1);
    g_array_set_size(free_handles, free_handles->len - 1);
    return pod;
}

uint32_t pod_groups_add(PodGroups *groups, const TrafficPodState *state, TimeMs now_ms)
{
    const uint32_t pod = take_handle(groups);
    PodGroup *group = find_alike(groups, state, 0, 0);
    if (!group) {
        Endpoint endpoint = {0};
        server_init(&endpoint.server, dispatcher_model(groups->dispatcher), state, groups->key + pod,
                    time_to_s(now_ms));
        group = group_new(groups, &endpoint, pod);
    }
    *membership_of(groups, pod) = join(groups, group, (TrafficUsage){0}, 0, now_ms);
    groups->count++;
    return pod;
}

/* Gives the pod a group of its own. */
static Endpoint *isolate(PodGroups *groups, uint32_t pod, TimeMs now_ms)
{
    const PodGroup *group = membership_of(groups, pod)->group;
    if (size_of(group) > 1) {
        move(groups, pod, group_copy(groups, group, pod), group->endpoint.share, now_ms);
    }
    return &membership_of(groups, pod)->group->endpoint;
}

void pod_groups_change(PodGroups *groups, uint32_t pod, const TrafficPodState *state, TimeMs now_ms)
{
    const Endpoint *before = &pod_groups_membership(groups, pod)->group->endpoint;
    const double share = state->routed ? before->share : 0;
    PodGroup *alike = find_alike(groups, state, share, before->server.held);
    if (alike) {
        move(groups, pod, alike, share, now_ms);
        return;
    }
    Endpoint *endpoint = isolate(groups, pod, now_ms);
    endpoint->share = share;
    endpoint->server.state = *state;
    server_adapt(&endpoint->server, &groups->dispatcher->outcomes);
    groups->dispatcher->stale = true;
}

void pod_groups_remove(PodGroups *groups, uint32_t pod, TimeMs now_ms)
{
    if (pod_groups_membership(groups, pod)->group->endpoint.server.held > 0) {
        delivery_evict(groups->dispatcher, isolate(groups, pod, now_ms));
    }
    leave(groups, membership_of(groups, pod));
    g_array_append_val(groups->free_handles, pod);
    groups->count--;
}

static void forget_successors(PodGroups *groups)
{
    for (guint i = 0; i < groups->dispatcher->endpoints->len; i++) {
        group_at(groups, i)->successor = NULL;
    }
}

/* A group that is to be split begins as its own successor. */
static void split(PodGroups *groups, TimeMs now_ms)
{
    bool any = false;
    for (guint i = 0; i < groups->dispatcher->endpoints->len; i++) {
        PodGroup *group = group_at(groups, i);
        group->successor = size_of(group) >= 2 * groups->size ? group : NULL;
        any |= group->successor != NULL;
    }
    for (uint32_t pod = 0; any && pod < groups->memberships->len; pod++) {
        PodGroup *group = membership_of(groups, pod)->group;
        if (group && group->successor && size_of(group) > groups->size) {
            if (size_of(group->successor) >= groups->size) {
                group->successor = group_copy(groups, group, pod);
            }
            move(groups, pod, group->successor, group->endpoint.share, now_ms);
        } else if (group) {
            group->endpoint.order = pod;
        }
    }
    forget_successors(groups);
}

static int alike_together(const void *left, const void *right)
{
    const Endpoint *one = *(const Endpoint *const *)left, *other = *(const Endpoint *const *)right;
    const TrafficPodState *a = &one->server.state, *b = &other->server.state;
    const int orders[] = {COMPARE(a->routed, b->routed),
                          COMPARE(a->listening, b->listening),
                          COMPARE(a->terminating, b->terminating),
                          COMPARE(a->canary, b->canary),
                          COMPARE(a->cores, b->cores),
                          COMPARE(a->quota_cores, b->quota_cores),
                          COMPARE(a->node_cores, b->node_cores),
                          COMPARE(a->slowdown, b->slowdown),
                          COMPARE(one->share, other->share),
                          COMPARE(one->server.held, other->server.held)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

/* Each run of alike groups becomes one of them, drawn in proportion to its size so that the expected backlog
 * stays the same. Returns where the next run begins. */
static guint plan_merger(PodGroups *groups, const GPtrArray *sorted, guint first)
{
    const Endpoint *model = endpoint_at(sorted, first);
    PodGroup *survivor = sorted->pdata[first];
    int32_t size = size_of(survivor);
    guint end = first + 1;
    for (; end < sorted->len; end++) {
        PodGroup *group = sorted->pdata[end];
        if (size + size_of(group) > groups->size ||
            !is_alike(groups, group, &model->server.state, model->share, model->server.held)) {
            break;
        }
        size += size_of(group);
        if (random_below(&groups->dispatcher->balancer.random, (uint32_t)size) < (uint32_t)size_of(group)) {
            survivor = group;
        }
    }
    for (guint i = first; i < end; i++) {
        PodGroup *group = sorted->pdata[i];
        group->successor = group == survivor ? NULL : survivor;
    }
    return end;
}

static void merge(PodGroups *groups, TimeMs now_ms)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(groups->dispatcher->endpoints, NULL, NULL);
    g_ptr_array_sort(sorted, alike_together);
    guint runs = 0;
    for (guint first = 0; first < sorted->len; runs++) {
        first = plan_merger(groups, sorted, first);
    }
    for (uint32_t pod = 0; runs < sorted->len && pod < groups->memberships->len; pod++) {
        const PodGroup *group = membership_of(groups, pod)->group;
        if (group && group->successor) {
            move(groups, pod, group->successor, group->endpoint.share, now_ms);
        }
    }
}

void pod_groups_resize(PodGroups *groups, int32_t size, TimeMs now_ms)
{
    groups->size = size;
    if ((guint)groups->count == groups->dispatcher->endpoints->len && size == 1) {
        return;
    }
    split(groups, now_ms);
    if (size > 1 && groups->dispatcher->endpoints->len > (guint)(2 * (groups->count / size) + 1)) {
        merge(groups, now_ms);
    }
}

void pod_groups_end_second(PodGroups *groups, int64_t second)
{
    const uint64_t slot = (uint64_t)second & (groups->history_size - 1);
    for (guint i = 0; i < groups->dispatcher->endpoints->len; i++) {
        PodGroup *group = group_at(groups, i);
        group->history[slot] = group->endpoint.used;
        group->last_offered = group->endpoint.offered;
        group->endpoint.offered = 0;
    }
}
