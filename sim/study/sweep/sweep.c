#include "sim/study/sweep/sweep.h"

#include "sim/spec/gaps.h"
#include "sim/spec/limits.h"

static void clear_row(void *row)
{
    g_free(((SweepRow *)row)->problem);
    tiers_free(((SweepRow *)row)->tiers);
}

Sweep *sweep_new(GPtrArray *axes, GError **error)
{
    double combinations = 1;
    for (size_t i = 0; i < axes->len; i++) {
        const Vary *axis = axes->pdata[i];
        if (value_count(axis->values) == 0) {
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                        "--vary: %s has no step, expected LOW..HIGH:STEP or a,b,c in a sweep", axis->path);
            return NULL;
        }
        combinations *= (double)value_count(axis->values);
    }
    if (combinations > LIMIT_COMBINATIONS) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--vary: %.15g combinations, expected at most a million; `tune` searches without trying all",
            combinations);
        return NULL;
    }
    Sweep *sweep = g_new(Sweep, 1);
    *sweep = (Sweep){.axes = g_ptr_array_ref(axes),
                     .combinations = (size_t)combinations,
                     .shards = 1,
                     .rows = g_array_new(FALSE, TRUE, sizeof(SweepRow)),
                     .not_modelled = gap_set_new(),
                     .assumptions = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(sweep->rows, clear_row);
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    g_ptr_array_unref(sweep->axes);
    g_array_unref(sweep->rows);
    g_array_unref(sweep->not_modelled);
    g_ptr_array_unref(sweep->assumptions);
    g_free(sweep);
}

const Vary *sweep_axis(const Sweep *sweep, size_t axis)
{
    g_assert(axis < sweep->axes->len);
    return sweep->axes->pdata[axis];
}

const SweepRow *sweep_row(const Sweep *sweep, size_t nth)
{
    g_assert(nth < sweep->rows->len);
    return &g_array_index(sweep->rows, SweepRow, nth);
}

size_t sweep_stride(const Sweep *sweep, size_t axis)
{
    size_t stride = 1;
    for (size_t later = axis + 1; later < sweep->axes->len; later++) {
        stride *= value_count(sweep_axis(sweep, later)->values);
    }
    return stride;
}

size_t sweep_position(const Sweep *sweep, size_t index, size_t axis)
{
    return index / sweep_stride(sweep, axis) % value_count(sweep_axis(sweep, axis)->values);
}

static Value *settings_of(const Sweep *sweep, size_t index, bool shown)
{
    Value *settings = value_new_map((Origin){"--vary", 0});
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const Vary *axis = sweep_axis(sweep, i);
        const Value *value = value_at(shown ? axis->shown : axis->values, sweep_position(sweep, index, i));
        value_put(settings, axis->path, value_ref(value));
    }
    return settings;
}

Value *sweep_settings(const Sweep *sweep, size_t index)
{
    return settings_of(sweep, index, false);
}

Value *sweep_shown_settings(const Sweep *sweep, size_t index)
{
    return settings_of(sweep, index, true);
}

char *sweep_name(const Sweep *sweep, size_t index)
{
    g_autoptr(Value) settings = sweep_shown_settings(sweep, index);
    return vary_settings_text(settings);
}

size_t sweep_shard_size(const Sweep *sweep)
{
    return sweep->combinations / sweep->shards + (sweep->shard < sweep->combinations % sweep->shards);
}

size_t sweep_skipped(const Sweep *sweep)
{
    size_t skipped = 0;
    for (size_t i = 0; i < sweep->rows->len; i++) {
        skipped += sweep_row(sweep, i)->problem != NULL;
    }
    return skipped;
}

GArray *sweep_tiers(const Sweep *sweep)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Tier));
    for (size_t i = 0; i < sweep->rows->len; i++) {
        tiers_collect(all, sweep_row(sweep, i)->tiers);
    }
    return all;
}

static bool same_figure(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool same_stats(const SweepRow *a, const SweepRow *b)
{
    bool same = !a->problem && !b->problem;
    for (StatKind kind = 0; kind < STAT_KINDS; kind++) {
        same &= same_figure(a->of[kind].mean, b->of[kind].mean);
    }
    for (guint i = 0; same && a->tiers && i < a->tiers->len; i++) {
        const Tier *tier = &g_array_index(a->tiers, Tier, i);
        const Tier *other = tiers_find(b->tiers, tier->name);
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            same &= other && same_figure(tier->of[kind], other->of[kind]);
        }
    }
    return same;
}

bool sweep_axis_changed_nothing(const Sweep *sweep, size_t axis)
{
    bool same = sweep->rows->len == sweep->combinations && value_count(sweep_axis(sweep, axis)->values) > 1;
    const size_t stride = sweep_stride(sweep, axis);
    for (size_t index = 0; same && index < sweep->combinations; index++) {
        if (sweep_position(sweep, index, axis) > 0) {
            same = same_stats(sweep_row(sweep, index - stride), sweep_row(sweep, index));
        }
    }
    return same;
}

bool sweep_meets(const Sweep *sweep, const SweepRow *row)
{
    return !row->problem && row->seeds_met == sweep->seeds;
}
