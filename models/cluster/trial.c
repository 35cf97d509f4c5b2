#include "models/cluster/trial.h"

/* What a slot had before a step, and the pods that the step counted on it. */
typedef struct {
    size_t slot, next_slot;
    FreeResources remaining;
    Seat seat;
    Family *family; /* or NULL */
    int64_t live, terminating;
} Step;

Trial trial_begin(ClusterSnapshot *cluster)
{
    return (Trial){cluster, g_array_new(FALSE, FALSE, sizeof(Step)), cluster->nodes->len};
}

void trial_undo(Trial *trial, guint mark)
{
    ClusterSnapshot *cluster = trial->cluster;
    for (guint i = trial->steps->len; i-- > mark;) {
        const Step *step = &g_array_index(trial->steps, Step, i);
        if (step->family) {
            census_count(cluster->census, step->family, step->slot, -step->live, -step->terminating);
        } else {
            census_set_seat(cluster->census, step->slot, step->seat);
        }
        free_index_set(&cluster->free_by_node, step->slot, step->remaining);
        trial->next_slot = step->next_slot;
    }
    g_array_set_size(trial->steps, mark);
}

void trial_clear(Trial *trial)
{
    trial_undo(trial, 0);
    g_array_unref(trial->steps);
}

static void take_step(Trial *trial, size_t slot, Family *family, int64_t live, int64_t terminating)
{
    ClusterSnapshot *cluster = trial->cluster;
    const Step step = {slot,
                       trial->next_slot,
                       free_index_get(&cluster->free_by_node, slot),
                       census_seat(cluster->census, slot),
                       family,
                       live,
                       terminating};
    g_array_append_val(trial->steps, step);
    if (family) {
        census_count(cluster->census, family, slot, live, terminating);
    }
}

static void seat_node(Trial *trial, size_t slot, Seat seat, FreeResources remaining)
{
    take_step(trial, slot, NULL, 0, 0);
    census_set_seat(trial->cluster->census, slot, seat);
    free_index_set(&trial->cluster->free_by_node, slot, remaining);
}

void trial_finish_boots(Trial *trial)
{
    const ClusterSnapshot *cluster = trial->cluster;
    int32_t left = cluster->in_phase[NODE_BOOTING];
    for (guint slot = 0; left > 0; slot++) {
        const NodeInfo *node = cluster->nodes->pdata[slot];
        if (node && node->phase == NODE_BOOTING) {
            seat_node(trial, slot, (Seat){node->site, SLOT_OPEN}, node->remaining);
            left--;
        }
    }
}

void trial_reset_node(Trial *trial, size_t slot, size_t site)
{
    FreeResources empty = free_resources_of_empty_node(census_site_at(trial->cluster->census, site)->type);
    empty.sites = site_bit(site);
    seat_node(trial, slot, (Seat){site, SLOT_OPEN}, empty);
}

size_t trial_add_node(Trial *trial, size_t site)
{
    trial_reset_node(trial, trial->next_slot, site);
    return trial->next_slot++;
}

void trial_remove_node(Trial *trial, const NodeInfo *node)
{
    for (guint i = 0; i < node->pods->len; i++) {
        Family *family = cluster_family(trial->cluster, &g_array_index(node->pods, PodGroup, i).shape);
        take_step(trial, node->slot, family, -tally_on_node(&family->live, node->slot),
                  -tally_on_node(&family->terminating, node->slot));
    }
    seat_node(trial, node->slot, (Seat){node->site, SLOT_ABSENT}, (FreeResources){0});
}

static void take_resources(Trial *trial, size_t slot, Resources requests, int32_t count)
{
    FreeResources remaining = free_index_get(&trial->cluster->free_by_node, slot);
    free_resources_take(&remaining, &(FreeResources){.resources = requests}, count);
    free_index_set(&trial->cluster->free_by_node, slot, remaining);
}

void trial_bind(Trial *trial, size_t slot, const PodShape *pod, int32_t count)
{
    take_step(trial, slot, cluster_family(trial->cluster, pod), pod->terminating ? 0 : count,
              pod->terminating ? count : 0);
    take_resources(trial, slot, pod->requests, count);
}

int32_t trial_pack(Trial *trial, Filter *filter, SlotRange slots, int32_t count, GArray *placed)
{
    int32_t left = count;
    size_t slot = slots.from;
    while (left > 0 && (slot = filter_find(filter, slot)) < slots.until) {
        const FreeResources remaining = free_index_get(&trial->cluster->free_by_node, slot);
        const int64_t fit = filter->checks ? 1 : free_resources_count(&remaining, &filter->need);
        const Placed here = {slot, (int32_t)MIN(fit, left)};
        take_step(trial, slot, filter->family, here.count, 0);
        take_resources(trial, slot, filter->need.resources, here.count);
        left -= here.count;
        if (placed) {
            g_array_append_val(placed, here);
        }
        if (filter->checks && left > 0) {
            filter_renew(filter);
        }
        slot = filter->reopens ? slots.from : slot;
    }
    return count - left;
}
