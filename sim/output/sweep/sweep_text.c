#include "sim/output/sweep/sweep_text.h"

#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"

const StatKind SWEEP_STATS[SWEEP_STAT_COUNT] = {STAT_COST, STAT_P95, STAT_FAILED, STAT_SCALE_EVENTS};

int sweep_row_order(const SweepRow *a, const SweepRow *b)
{
    if (a->seeds_met != b->seeds_met) {
        return a->seeds_met > b->seeds_met ? -1 : 1;
    }
    const double first = a->of[STAT_COST].mean;
    const double second = b->of[STAT_COST].mean;
    return (first > second) - (first < second);
}

const SweepRow *sweep_best(const Sweep *sweep)
{
    const SweepRow *best = NULL;
    for (size_t i = 0; i < sweep->rows->len; i++) {
        const SweepRow *row = sweep_row(sweep, i);
        if (!row->problem && (!best || sweep_row_order(row, best) < 0)) {
            best = row;
        }
    }
    return best;
}

static char *count_text(const Sweep *sweep)
{
    const size_t ran = sweep->rows->len - sweep_skipped(sweep);
    const ShortText count = format_number((double)ran);
    if (ran == 0) {
        return g_strdup("No combination ran.");
    }
    if (!sweep->has_expectations) {
        return g_strdup_printf("%s combination%s ran, with no expectation to meet.", count.text, plural(ran));
    }
    size_t met = 0;
    for (size_t i = 0; i < sweep->rows->len; i++) {
        met += sweep_meets(sweep, sweep_row(sweep, i));
    }
    return g_strdup_printf("%s of %s combination%s met the expectations on every seed.",
                           format_number((double)met).text, count.text, plural(ran));
}

char *sweep_verdict(const Sweep *sweep)
{
    size_t withheld = 0;
    for (size_t i = 0; i < sweep->rows->len; i++) {
        withheld += sweep_row(sweep, i)->withheld;
    }
    g_autofree char *counts = count_text(sweep);
    GString *text = g_string_new(NULL);
    if (withheld > 0) {
        g_string_printf(text, VERDICT_UNKNOWN " for %s. ",
                        format_count((double)withheld, "combination").text);
    }
    g_string_append(text, counts);
    gaps_append_summary(text, sweep->not_modelled);
    return g_string_free(text, FALSE);
}

char *sweep_method(const Sweep *sweep)
{
    GString *text = g_string_new(NULL);
    if (sweep->seeds == 1) {
        g_string_append_printf(text, "Seed %" G_GUINT64_FORMAT, sweep->seed);
    } else {
        g_string_append_printf(text, "Means of %zu seeds from %" G_GUINT64_FORMAT, sweep->seeds, sweep->seed);
    }
    g_string_append_printf(text, ", %s simulated, %s engine.", format_duration(sweep->duration_s).text,
                           engine_name(sweep->engine));
    if (sweep->shards > 1) {
        g_string_append_printf(text, " Only shard %zu/%zu.", sweep->shard, sweep->shards);
    }
    if (sweep->partial) {
        g_string_append_printf(text, " PARTIAL: interrupted after %u of %zu combinations.", sweep->rows->len,
                               sweep_shard_size(sweep));
    }
    return g_string_free(text, FALSE);
}
