#include "models/traffic/flow/groups.h"

#include "models/traffic/engine.h"

static void free_group(gpointer data)
{
    Group *group = data;
    queue_free(&group->queue);
    g_rc_box_release(group->track);
    g_free(group);
}

static void free_stints(Stint *stint)
{
    while (stint) {
        Stint *earlier = stint->earlier;
        g_rc_box_release(stint->track);
        g_free(stint);
        stint = earlier;
    }
}

static void clear_pod(gpointer data)
{
    FlowPod *pod = data;
    free_stints(pod->stint.earlier);
    g_clear_pointer(&pod->stint.track, g_rc_box_release);
    *pod = (FlowPod){0};
}

void groups_init(Groups *groups, uint64_t ring_size)
{
    *groups = (Groups){.all = g_ptr_array_new_with_free_func(free_group),
                       .pods = g_array_new(FALSE, TRUE, sizeof(FlowPod)),
                       .free_handles = g_array_new(FALSE, FALSE, sizeof(TrafficPod)),
                       .ring_size = ring_size};
    g_array_set_clear_func(groups->pods, clear_pod);
}

void groups_free(Groups *groups)
{
    g_ptr_array_unref(groups->all);
    g_array_unref(groups->pods);
    g_array_unref(groups->free_handles);
}

static FlowPod *pod_at(const Groups *groups, TrafficPod handle)
{
    g_assert(handle < groups->pods->len);
    FlowPod *pod = groups_pod_at(groups, handle);
    g_assert(pod->group);
    return pod;
}

Group *groups_of_pod(const Groups *groups, TrafficPod pod)
{
    return pod_at(groups, pod)->group;
}

static bool is_like(const Group *group, const Queue *queue, double connected)
{
    return fabs(group->connected - connected) <= 0.01 * connected && queue_is_like(&group->queue, queue);
}

static void blend(Group *group, const Queue *queue, double connected, double pods)
{
    const double part = pods / (group->pods + pods);
    queue_blend(&group->queue, queue, part);
    group->connected += (connected - group->connected) * part;
}

/* Ends the pod's stint, and forgets those that have left the history. */
static void end_stint(const Groups *groups, FlowPod *pod)
{
    if (pod->stint.after_s == groups->latest_s) {
        g_rc_box_release(pod->stint.track);
        return;
    }
    pod->stint.earlier = g_memdup2(&pod->stint, sizeof(Stint));
    Stint *stint = pod->stint.earlier;
    while (stint->earlier && stint->after_s > groups->latest_s - (int64_t)groups->ring_size) {
        stint = stint->earlier;
    }
    g_clear_pointer(&stint->earlier, free_stints);
}

/* The group stays, even if empty. */
static void leave(const Groups *groups, const FlowPod *pod)
{
    if (pod->previous == NO_POD) {
        pod->group->first_member = pod->next;
    } else {
        groups_pod_at(groups, pod->previous)->next = pod->next;
    }
    if (pod->next != NO_POD) {
        groups_pod_at(groups, pod->next)->previous = pod->previous;
    }
    pod->group->pods--;
}

static void enter(const Groups *groups, TrafficPod handle, Group *group)
{
    FlowPod *pod = groups_pod_at(groups, handle);
    Stint *stint = &pod->stint;
    if (pod->group) {
        end_stint(groups, pod);
        stint->offset.cpu_s += pod->group->used.cpu_s;
        stint->offset.completed += pod->group->used.completed;
        leave(groups, pod);
    }
    stint->after_s = groups->latest_s;
    stint->track = g_rc_box_acquire(group->track);
    stint->offset.cpu_s -= group->used.cpu_s;
    stint->offset.completed -= group->used.completed;
    pod->group = group;
    pod->previous = NO_POD;
    pod->next = group->first_member;
    if (pod->next != NO_POD) {
        groups_pod_at(groups, pod->next)->previous = handle;
    }
    group->first_member = handle;
    group->pods++;
}

static Group *group_for(Groups *groups, Placement *placement)
{
    guint position = groups->all->len;
    for (guint i = 0; i < groups->all->len; i++) {
        Group *group = groups_at(groups, i);
        if (traffic_pod_states_equal(&group->state, &placement->state)) {
            if (is_like(group, &placement->queue, placement->connected)) {
                blend(group, &placement->queue, placement->connected, 1);
                queue_free(&placement->queue);
                return group;
            }
            position = i + 1;
        }
    }
    Group *group = g_new0(Group, 1);
    group->state = placement->state;
    group->first_member = NO_POD;
    group->queue = placement->queue;
    group->connected = placement->connected;
    group->track = g_rc_box_alloc0(groups->ring_size * sizeof(Track));
    station_configure(&group->station, &placement->spec);
    g_ptr_array_insert(groups->all, (gint)position, group);
    return group;
}

TrafficPod groups_add_pod(Groups *groups, Placement *placement)
{
    const TrafficPod handle = traffic_take_handle(groups->free_handles, groups->pods->len);
    g_array_set_size(groups->pods, MAX(groups->pods->len, handle + 1));
    enter(groups, handle, group_for(groups, placement));
    return handle;
}

void groups_move_pod(Groups *groups, TrafficPod handle, Placement *placement)
{
    Group *old = groups_of_pod(groups, handle);
    enter(groups, handle, group_for(groups, placement));
    if (old->pods == 0) {
        g_ptr_array_remove(groups->all, old);
    }
}

void groups_remove_pod(Groups *groups, TrafficPod handle)
{
    FlowPod *pod = pod_at(groups, handle);
    leave(groups, pod);
    if (pod->group->pods == 0) {
        g_ptr_array_remove(groups->all, pod->group);
    }
    clear_pod(pod);
    g_array_append_val(groups->free_handles, handle);
}

/* Joins a group and the next. The smaller one's pods move. */
static void join(Groups *groups, guint index)
{
    const bool first_stays = groups_at(groups, index)->pods >= groups_at(groups, index + 1)->pods;
    Group *staying = groups_at(groups, first_stays ? index : index + 1);
    Group *leaving = groups_at(groups, first_stays ? index + 1 : index);
    blend(staying, &leaving->queue, leaving->connected, leaving->pods);
    while (leaving->first_member != NO_POD) {
        enter(groups, leaving->first_member, staying);
    }
    g_ptr_array_remove_index(groups->all, first_stays ? index + 1 : index);
}

void groups_end_second(Groups *groups)
{
    const uint64_t slot = (uint64_t)++groups->latest_s & (groups->ring_size - 1);
    for (guint i = 0; i < groups->all->len; i++) {
        Group *group = groups_at(groups, i);
        group->track[slot] = group->used;
    }
    for (guint i = groups->all->len; i > 1; i--) {
        const Group *older = groups_at(groups, i - 2);
        const Group *newer = groups_at(groups, i - 1);
        if (traffic_pod_states_equal(&older->state, &newer->state) &&
            is_like(older, &newer->queue, newer->connected)) {
            join(groups, i - 2);
        }
    }
}

TrafficUsage groups_pod_usage(const Groups *groups, TrafficPod pod, int64_t at_s)
{
    const Stint *stint = &pod_at(groups, pod)->stint;
    while (stint && at_s <= stint->after_s) {
        stint = stint->earlier;
    }
    if (!stint) {
        return (TrafficUsage){0};
    }
    g_assert(at_s <= groups->latest_s && at_s > groups->latest_s - (int64_t)groups->ring_size);
    const TrafficUsage *typical = &stint->track[(uint64_t)at_s & (groups->ring_size - 1)];
    return (TrafficUsage){typical->cpu_s + stint->offset.cpu_s, typical->completed + stint->offset.completed};
}
