#include "sim/output/common/tier_output.h"

#include "sim/output/formats/csv_cells.h"

json_t *json_of_tiers(const GArray *tiers)
{
    json_t *all = json_object();
    for (guint i = 0; tiers && i < tiers->len; i++) {
        const Tier *tier = &g_array_index(tiers, Tier, i);
        json_t *object = json_pack("{ss}", "role", TIER_ROLE_NAMES[tier->role]);
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            if (tier_has_stat(tier->role, kind)) {
                json_put(object, TIER_STATS[kind].field, json_number_or_null(tier->of[kind]));
            }
        }
        json_put(all, tier->name, object);
    }
    return all;
}

void csv_append_tier_names(GString *text, const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const Tier *column = &g_array_index(columns, Tier, i);
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            if (tier_has_stat(column->role, kind)) {
                g_autofree char *name = g_strconcat(column->name, ":", TIER_STATS[kind].field, NULL);
                g_autofree char *cell = csv_text(name);
                g_string_append_printf(text, ",%s", cell);
            }
        }
    }
}

void csv_append_tiers(GString *text, const GArray *columns, const GArray *tiers)
{
    for (guint i = 0; i < columns->len; i++) {
        const Tier *column = &g_array_index(columns, Tier, i);
        const Tier *tier = tiers_find(tiers, column->name);
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            if (tier_has_stat(column->role, kind)) {
                g_string_append_c(text, ',');
                csv_append_number(text, tier ? tier->of[kind] : NAN);
            }
        }
    }
}

static void draw_table(Screen *screen, const GArray *tiers, bool dependencies, TierCell add_cell,
                       const void *context)
{
    const TierRole role = dependencies ? ROLE_DEPENDENCY : ROLE_INTERNAL;
    g_autoptr(GString) columns = g_string_new("l");
    for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
        g_string_append(columns, tier_has_stat(role, kind) ? "r" : "");
    }
    g_autoptr(Table) table = table_new(columns->str);
    table_add_heading(table, dependencies ? "dependency" : "workload");
    for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
        if (tier_has_stat(role, kind)) {
            table_add_heading(table, TIER_STATS[kind].heading);
        }
    }
    for (guint i = 0; tiers && i < tiers->len; i++) {
        const Tier *tier = &g_array_index(tiers, Tier, i);
        if ((tier->role == ROLE_DEPENDENCY) != dependencies) {
            continue;
        }
        table_add(table, STYLE_PLAIN, "%s%s", tier->name,
                  tier->role == ROLE_FRONT_DOOR ? " (front door)" : "");
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            if (tier_has_stat(role, kind)) {
                add_cell(table, tier, kind, context);
            }
        }
    }
    if (table->spans->len > columns->len) {
        table_draw(table, screen);
    }
}

void tier_tables_draw(Screen *screen, const GArray *tiers, TierCell add_cell, const void *context)
{
    draw_table(screen, tiers, false, add_cell, context);
    draw_table(screen, tiers, true, add_cell, context);
}
