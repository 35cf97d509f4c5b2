#include "sim/output/common/candidates_csv.h"
#include "sim/output/common/tier_output.h"
#include "sim/output/formats/csv_cells.h"
#include "sim/output/sweep/sweep_output.h"

static void append_sweep_row(GString *text, const Sweep *sweep, const SweepRow *row, const GArray *tiers)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const Value *value = value_at(sweep_axis(sweep, i)->shown, sweep_position(sweep, row->index, i));
        g_autofree char *typed = vary_value_text(value);
        g_autofree char *cell = value_kind(value) == VALUE_NUMBER ? g_strdup(typed) : csv_text(typed);
        g_string_append_printf(text, "%s,", cell);
    }
    g_string_append(text, sweep_meets(sweep, row) ? "true" : "false");
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        csv_append_spread(text, row->problem ? (Spread){NAN, NAN, NAN, NAN} : row->of[kind]);
    }
    csv_append_tiers(text, tiers, row->tiers);
    g_autofree char *problem = csv_text(row->problem ? row->problem : "");
    g_string_append_printf(text, ",%s\n", problem);
}

void csv_append_sweep(GString *text, const Sweep *sweep)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        g_autofree char *path = csv_text(sweep_axis(sweep, i)->path);
        g_string_append_printf(text, "%s,", path);
    }
    g_string_append(text, "meets");
    csv_append_stat_names(text);
    g_autoptr(GArray) tiers = sweep_tiers(sweep);
    csv_append_tier_names(text, tiers);
    g_string_append(text, ",skipped\n");
    for (size_t i = 0; i < sweep->rows->len; i++) {
        append_sweep_row(text, sweep, sweep_row(sweep, i), tiers);
    }
}
