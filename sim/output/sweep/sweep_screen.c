#include <string.h>

#include "sim/output/common/gap_output.h"
#include "sim/output/common/stat_text.h"
#include "sim/output/common/tier_output.h"
#include "sim/output/sweep/sweep_output.h"
#include "sim/output/sweep/sweep_text.h"

enum {
    ROWS_MOST = 40,
    SKIPPED_MOST = 5,
    HEADING_WIDTH = 16,
    TIER_COLUMNS_MOST = 2,
};

static int in_order(const void *a, const void *b)
{
    return sweep_row_order(*(const SweepRow *const *)a, *(const SweepRow *const *)b);
}

static void draw_verdict(Screen *screen, const Sweep *sweep)
{
    g_autofree char *verdict = sweep_verdict(sweep);
    g_autofree char *method = sweep_method(sweep);
    screen_verdict(screen, STYLE_BOLD, NULL, verdict);
    screen_wrap(screen, sweep->partial ? STYLE_WARNING : STYLE_FAINT, 0, "%s", method);
    const SweepRow *best = sweep_best(sweep);
    if (best && sweep->has_expectations && sweep_meets(sweep, best)) {
        g_autofree char *name = sweep_name(sweep, best->index);
        screen_wrap(screen, STYLE_GOOD, 2,
                    "The cheapest that did, at %s, or %s a month (" MONTH_BASIS "): %s",
                    format_money(best->of[STAT_COST].mean).text,
                    format_money(cost_per_month(best->of[STAT_COST].mean, sweep->duration_s)).text, name);
    }
    for (size_t i = 0; i < sweep->axes->len; i++) {
        if (sweep_axis_changed_nothing(sweep, i)) {
            screen_wrap(
                screen, STYLE_WARNING, 2,
                "%s changed nothing: this load never reaches it, another setting overrides it, or this "
                "Kubernetes version drops it, which `check` with --set tells.",
                sweep_axis(sweep, i)->path);
        }
    }
}

static double tier_stat(const SweepRow *row, const char *name, TierStatKind kind)
{
    const Tier *tier = tiers_find(row->tiers, name);
    return tier ? tier->of[kind] : NAN;
}

typedef struct {
    double low, high;
} TierRange;

static TierRange tier_range(const Sweep *sweep, const Tier *tier, TierStatKind kind)
{
    TierRange range = {NAN, NAN};
    for (size_t i = 0; i < sweep->rows->len; i++) {
        const double value = tier_stat(sweep_row(sweep, i), tier->name, kind);
        range = (TierRange){fmin(range.low, value), fmax(range.high, value)};
    }
    return range;
}

static double p95_factor(const Sweep *sweep, const Tier *tier)
{
    const TierRange range = tier_range(sweep, tier, TIER_P95);
    return range.low > 0 ? range.high / range.low : 0;
}

static int most_changed_first(const void *first, const void *second, void *sweep)
{
    const double a = p95_factor(sweep, first);
    const double b = p95_factor(sweep, second);
    return (b > a) - (b < a);
}

/* The callees whose p95 differs most between combinations, which get a column beside the front door's. */
static GArray *tier_columns(const Sweep *sweep)
{
    GArray *tiers = sweep_tiers(sweep);
    for (guint i = tiers->len; i-- > 0;) {
        if (g_array_index(tiers, Tier, i).role == ROLE_FRONT_DOOR) {
            g_array_remove_index(tiers, i);
        }
    }
    g_array_sort_with_data(tiers, most_changed_first, (void *)sweep);
    return g_array_set_size(tiers, MIN(tiers->len, TIER_COLUMNS_MOST));
}

static void add_tier_range(Table *table, const Tier *tier, TierStatKind kind, const void *sweep)
{
    const TierRange range = tier_range(sweep, tier, kind);
    const ShortText low = TIER_STATS[kind].format(range.low);
    const ShortText high = TIER_STATS[kind].format(range.high);
    if (g_str_equal(low.text, high.text)) {
        table_add(table, STYLE_FAINT, "%s", low.text);
    } else {
        table_add(table, STYLE_PLAIN, "%s to %s", low.text, high.text);
    }
}

static void draw_tiers(Screen *screen, const Sweep *sweep)
{
    g_autoptr(GArray) tiers = sweep_tiers(sweep);
    if (tiers->len > 0) {
        screen_heading(screen, "By tier, from the lowest combination to the highest");
        tier_tables_draw(screen, tiers, add_tier_range, sweep);
        screen_wrap(screen, STYLE_FAINT, 2,
                    "In the first table, p95 and failed are at the front door. --json and --out give every "
                    "tier of every combination.");
    }
}

/* A long path gives way to a letter, which a line above the table explains. */
static void add_headings(Screen *screen, Table *table, const Sweep *sweep, const GArray *tiers)
{
    char letter = 'A';
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const char *path = sweep_axis(sweep, i)->path;
        if (sweep->axes->len > 1 && strlen(path) > HEADING_WIDTH && letter <= 'Z') {
            screen_wrap(screen, STYLE_FAINT, 3, "%c: %s", letter, path);
            table_add_heading(table, (const char[]){letter++, '\0'});
        } else {
            table_add_heading(table, path);
        }
    }
    for (size_t i = 0; i < SWEEP_STAT_COUNT; i++) {
        table_add_heading(table, STATS[SWEEP_STATS[i]].heading);
    }
    for (guint i = 0; i < tiers->len; i++) {
        g_autofree char *heading = g_strconcat(g_array_index(tiers, Tier, i).name, " p95", NULL);
        table_add_heading(table, heading);
    }
    if (sweep->has_expectations) {
        table_add_heading(table, "meets");
    }
}

static void add_row(Table *table, const Sweep *sweep, const SweepRow *row, const GArray *tiers)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        g_autofree char *text =
            vary_value_text(value_at(sweep_axis(sweep, i)->shown, sweep_position(sweep, row->index, i)));
        table_add(table, STYLE_PLAIN, "%s", text);
    }
    for (size_t i = 0; i < SWEEP_STAT_COUNT; i++) {
        table_add(table, STYLE_PLAIN, "%s", format_stat(SWEEP_STATS[i], row->of[SWEEP_STATS[i]].mean).text);
    }
    for (guint i = 0; i < tiers->len; i++) {
        table_add(table, STYLE_PLAIN, "%s",
                  format_duration(tier_stat(row, g_array_index(tiers, Tier, i).name, TIER_P95)).text);
    }
    if (sweep->has_expectations && row->withheld) {
        table_add(table, STYLE_WARNING, "unknown");
    } else if (sweep->has_expectations) {
        table_add(table, sweep_meets(sweep, row) ? STYLE_GOOD : STYLE_BAD, "%zu/%zu", row->seeds_met,
                  sweep->seeds);
    }
}

static void draw_table(Screen *screen, const Sweep *sweep)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t i = 0; i < sweep->rows->len; i++) {
        if (!sweep_row(sweep, i)->problem) {
            g_ptr_array_add(rows, (void *)sweep_row(sweep, i));
        }
    }
    if (rows->len == 0) {
        return;
    }
    const bool cut = rows->len > ROWS_MOST && !screen->style.full;
    if (cut) {
        g_ptr_array_sort(rows, in_order);
        g_ptr_array_set_size(rows, ROWS_MOST);
    }
    g_autoptr(GArray) tiers = tier_columns(sweep);
    g_autofree char *columns =
        g_strnfill(sweep->axes->len + SWEEP_STAT_COUNT + tiers->len + sweep->has_expectations, 'r');
    memset(columns, 'l', sweep->axes->len);
    g_autoptr(Table) table = table_new(columns);
    screen_gap(screen);
    add_headings(screen, table, sweep, tiers);
    for (size_t i = 0; i < rows->len; i++) {
        add_row(table, sweep, rows->pdata[i], tiers);
    }
    table_draw(table, screen);
    if (cut) {
        screen_wrap(screen, STYLE_FAINT, 0, "These are the %d cheapest%s; --full, --json and --out give all.",
                    ROWS_MOST, sweep->has_expectations ? ", those that meet on more seeds first" : "");
    }
}

static void draw_skipped(Screen *screen, const Sweep *sweep)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < sweep->rows->len && (lines->len < SKIPPED_MOST || screen->style.full); i++) {
        const SweepRow *row = sweep_row(sweep, i);
        if (row->problem) {
            g_autofree char *name = sweep_name(sweep, row->index);
            g_ptr_array_add(lines, g_strdup_printf("%s: %s", name, row->problem));
        }
    }
    const size_t more = sweep_skipped(sweep) - lines->len;
    if (more > 0) {
        g_ptr_array_add(lines, g_strdup_printf("and %zu more, which --full lists", more));
    }
    screen_list(screen, "Skipped", STYLE_WARNING, lines);
}

void sweep_screen_draw(Screen *screen, const Sweep *sweep)
{
    draw_verdict(screen, sweep);
    gaps_draw(screen, sweep->not_modelled);
    draw_table(screen, sweep);
    draw_tiers(screen, sweep);
    draw_skipped(screen, sweep);
    screen_list(screen, "Assumptions", STYLE_FAINT, sweep->assumptions);
}
