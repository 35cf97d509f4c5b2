#include "models/cluster/deployment.h"

#include <glib.h>
#include <math.h>

RolloutBounds deployment_bounds(int32_t replicas, PodCount max_surge, PodCount max_unavailable)
{
    const int64_t wide = replicas;
    const int64_t surge = max_surge.percent ? (wide * max_surge.value + 99) / 100 : max_surge.value;
    int64_t unavailable =
        max_unavailable.percent ? wide * max_unavailable.value / 100 : max_unavailable.value;
    if (surge == 0 && unavailable == 0) {
        unavailable = 1;
    }
    return (RolloutBounds){replicas, replicas > 0 ? surge : 0, MIN(unavailable, wide)};
}

static void resize(SetSize *set, int64_t size, const RolloutBounds *bounds)
{
    set->size = size;
    set->sized_for = bounds->replicas + bounds->surge;
}

static int64_t total_size(const SetSize *sets, size_t count)
{
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += sets[i].size;
    }
    return total;
}

/* Among equals, the newer first when growing and the older first when shrinking. */
static gint largest_first(gconstpointer left, gconstpointer right, gpointer growing)
{
    const SetSize *a = *(SetSize *const *)left;
    const SetSize *b = *(SetSize *const *)right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return (a > b) == *(const bool *)growing ? -1 : 1;
}

static void scale_in_proportion(SetSize *sets, size_t count, const RolloutBounds *bounds)
{
    const int64_t allowed = bounds->replicas + bounds->surge;
    int64_t left = allowed - total_size(sets, count);
    bool growing = left > 0;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        if (sets[i].size > 0) {
            g_ptr_array_add(order, &sets[i]);
        }
    }
    g_ptr_array_sort_with_data(order, largest_first, &growing);
    for (guint i = 0; i < order->len; i++) {
        SetSize *set = g_ptr_array_index(order, i);
        const int64_t aim = llround((double)set->size * (double)allowed / (double)set->sized_for) - set->size;
        const int64_t share = left == 0 ? 0 : growing ? MIN(aim, left) : MAX(aim, left);
        resize(set, set->size + share, bounds);
        left -= share;
    }
    SetSize *first = g_ptr_array_index(order, 0);
    first->size = MAX(first->size + left, 0);
}

void deployment_scale(SetSize *sets, size_t count, const RolloutBounds *bounds)
{
    SetSize *only = &sets[count - 1];
    size_t in_use = 0;
    for (size_t i = 0; i < count; i++) {
        if (sets[i].size > 0) {
            only = &sets[i];
            in_use++;
        }
    }
    if (in_use <= 1) {
        resize(only, bounds->replicas, bounds);
    } else {
        scale_in_proportion(sets, count, bounds);
    }
}

/* Takes up to `most` replicas from the old sets, oldest first. */
static int64_t shrink_old(SetSize *sets, size_t count, int64_t most, bool unavailable_only,
                          const RolloutBounds *bounds)
{
    int64_t taken = 0;
    for (size_t i = 0; i + 1 < count && taken < most; i++) {
        const int64_t cut = MIN(most - taken, sets[i].size - (unavailable_only ? sets[i].available : 0));
        if (cut > 0) {
            resize(&sets[i], sets[i].size - cut, bounds);
            taken += cut;
        }
    }
    return taken;
}

bool deployment_roll(SetSize *sets, size_t count, const RolloutBounds *bounds)
{
    SetSize *newest = &sets[count - 1];
    const int64_t total = total_size(sets, count);
    const int64_t growth = MIN(bounds->replicas + bounds->surge - total, bounds->replicas - newest->size);
    if (growth > 0 || newest->size > bounds->replicas) {
        resize(newest, MIN(newest->size + MAX(growth, 0), bounds->replicas), bounds);
        return true;
    }
    int64_t available = 0;
    for (size_t i = 0; i < count; i++) {
        available += MIN(sets[i].available, sets[i].size);
    }
    const int64_t least_available = bounds->replicas - bounds->unavailable;
    const int64_t budget = total - least_available - MAX(newest->size - newest->available, 0);
    if (budget <= 0) {
        return false;
    }
    const int64_t unhealthy = shrink_old(sets, count, budget, true, bounds);
    return unhealthy + shrink_old(sets, count, available - least_available, false, bounds) > 0;
}
