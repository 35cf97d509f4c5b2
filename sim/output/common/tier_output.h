/* A study's figures for each tier, as JSON, CSV and tables. An array of Tier may be NULL, for none. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/study/tier_stats.h"

/* By name: its `role`, and the stats that the role has. */
json_t *json_of_tiers(const GArray *tiers);

/* A column "NAME:FIELD" for each stat of each of `columns`, and the cells of one row for them. */
void csv_append_tier_names(GString *text, const GArray *columns);
void csv_append_tiers(GString *text, const GArray *columns, const GArray *tiers);

typedef void (*TierCell)(Table *table, const Tier *tier, TierStatKind kind, const void *context);

/* A table of the workloads and one of the dependencies. `add_cell` adds one cell for each stat. */
void tier_tables_draw(Screen *screen, const GArray *tiers, TierCell add_cell, const void *context);
