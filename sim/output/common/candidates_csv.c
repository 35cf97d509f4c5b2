#include "sim/output/common/candidates_csv.h"

#include "sim/output/common/tier_output.h"
#include "sim/output/formats/csv_cells.h"

void csv_append_stat_names(GString *text)
{
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        g_string_append_printf(text, ",%s,%s_sd", STATS[kind].field, STATS[kind].field);
    }
}

void csv_append_spread(GString *text, Spread spread)
{
    g_string_append_c(text, ',');
    csv_append_number(text, spread.mean);
    g_string_append_c(text, ',');
    csv_append_number(text, spread.sd);
}

void csv_append_candidates(GString *text, const GPtrArray *candidates)
{
    g_string_append(text, "name,meets");
    csv_append_stat_names(text);
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Tier));
    g_autoptr(GPtrArray) tiers = g_ptr_array_new_with_free_func(tiers_free);
    for (size_t i = 0; i < candidates->len; i++) {
        g_ptr_array_add(tiers, candidate_tiers(candidates->pdata[i]));
        tiers_collect(columns, tiers->pdata[i]);
    }
    csv_append_tier_names(text, columns);
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = candidates->pdata[i];
        g_autofree char *name = csv_text(candidate->name);
        g_string_append_printf(text, "\n%s,%s", name, candidate_meets(candidate) ? "true" : "false");
        for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
            const StatKind kind = COMPARED_STATS[column];
            csv_append_spread(text, candidate_spread(candidate, kind));
        }
        csv_append_tiers(text, columns, tiers->pdata[i]);
    }
    g_string_append_c(text, '\n');
}
