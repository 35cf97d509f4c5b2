#include "models/autoscalers/hpa_history.h"

#include "models/autoscalers/go_integers.h"

typedef struct {
    TimeMs at_ms;
    int32_t replicas; /* proposed, or the size of a change */
    bool outdated;    /* a change that may be overwritten; it counts until it is */
} Entry;

HpaHistory hpa_history_new(void)
{
    return (HpaHistory){
        .proposals = g_array_new(FALSE, FALSE, sizeof(Entry)),
        .ups = g_array_new(FALSE, FALSE, sizeof(Entry)),
        .downs = g_array_new(FALSE, FALSE, sizeof(Entry)),
    };
}

void hpa_history_clear(HpaHistory *history)
{
    g_array_unref(history->proposals);
    g_array_unref(history->ups);
    g_array_unref(history->downs);
}

/* The slot past the last appends. */
static void store(GArray *entries, guint slot, TimeMs at_ms, int32_t replicas)
{
    if (slot == entries->len) {
        g_array_set_size(entries, slot + 1);
    }
    g_array_index(entries, Entry, slot) = (Entry){.at_ms = at_ms, .replicas = replicas};
}

void hpa_history_start(HpaHistory *history, TimeMs now_ms, int32_t current)
{
    if (history->proposals->len == 0) {
        store(history->proposals, 0, now_ms, current);
    }
}

int32_t hpa_history_stabilize(HpaHistory *history, const HpaSpec *spec, const HpaFlags *flags, TimeMs now_ms,
                              int32_t current, int32_t proposed)
{
    const TimeMs up_cutoff_ms = now_ms - hpa_window_up_ms(spec);
    const TimeMs down_cutoff_ms = now_ms - hpa_window_down_ms(spec, flags);
    int32_t lowest = proposed;
    int32_t highest = proposed;
    guint slot = history->proposals->len;
    for (guint i = 0; i < history->proposals->len; i++) {
        const Entry *entry = &g_array_index(history->proposals, Entry, i);
        if (entry->at_ms > up_cutoff_ms) {
            lowest = MIN(lowest, entry->replicas);
        }
        if (entry->at_ms > down_cutoff_ms) {
            highest = MAX(highest, entry->replicas);
        } else if (entry->at_ms <= up_cutoff_ms) {
            slot = i;
        }
    }
    store(history->proposals, slot, now_ms, proposed);
    /* Without a behavior an old peak is not bounded by the current count, and goes on raising it. */
    return spec->has_behavior ? CLAMP(current, lowest, highest) : highest;
}

static int64_t changed_since(const GArray *changes, TimeMs cutoff_ms)
{
    int64_t sum = 0;
    for (guint i = 0; i < changes->len; i++) {
        const Entry *entry = &g_array_index(changes, Entry, i);
        sum += entry->at_ms > cutoff_ms ? entry->replicas : 0;
    }
    return sum;
}

static int32_t policy_limit(const HpaHistory *history, const HpaPolicy *policy, TimeMs now_ms,
                            int32_t current, bool up)
{
    const TimeMs cutoff_ms = now_ms - policy->period_ms;
    const int64_t base =
        current - changed_since(history->ups, cutoff_ms) + changed_since(history->downs, cutoff_ms);
    if (policy->type == HPA_POLICY_PODS) {
        return (int32_t)(up ? base + policy->value : base - policy->value);
    }
    const double share = (double)policy->value / 100;
    return go_int32(up ? ceil((double)base * (1 + share)) : (double)base * (1 - share));
}

int32_t hpa_history_rate_limit(const HpaHistory *history, const HpaSpec *spec, TimeMs now_ms, int32_t current,
                               bool up)
{
    if (!spec->has_behavior) {
        return up ? (int32_t)CLAMP(2 * (int64_t)current, 4, INT32_MAX) : 0;
    }
    const HpaRules *rules = up ? &spec->up : &spec->down;
    if (rules->select == HPA_SELECT_DISABLED) {
        return current;
    }
    /* Max selects the largest change, which on the way down is the lowest count. */
    const bool highest = (rules->select == HPA_SELECT_MAX) == up;
    int32_t limit = highest ? INT32_MIN : INT32_MAX;
    for (size_t i = 0; i < rules->policy_count; i++) {
        const int32_t allowed = policy_limit(history, &rules->policies[i], now_ms, current, up);
        limit = highest ? MAX(limit, allowed) : MIN(limit, allowed);
    }
    return up ? MAX(limit, current) : CLAMP(limit, 0, current);
}

void hpa_history_rescaled(HpaHistory *history, const HpaSpec *spec, TimeMs now_ms, int32_t before,
                          int32_t after)
{
    if (!spec->has_behavior) {
        return;
    }
    const HpaRules *rules = after > before ? &spec->up : &spec->down;
    GArray *changes = after > before ? history->ups : history->downs;
    TimeMs longest_ms = 0;
    for (size_t i = 0; i < rules->policy_count; i++) {
        longest_ms = MAX(longest_ms, rules->policies[i].period_ms);
    }
    guint slot = changes->len;
    for (guint i = 0; i < changes->len; i++) {
        Entry *entry = &g_array_index(changes, Entry, i);
        entry->outdated |= now_ms - entry->at_ms >= longest_ms;
        slot = entry->outdated ? i : slot;
    }
    store(changes, slot, now_ms, ABS(after - before));
}
