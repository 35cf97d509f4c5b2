#include <string.h>

#include "sim/output/common/stat_text.h"
#include "sim/output/sweep/sweep_output.h"
#include "sim/output/sweep/sweep_text.h"

enum {
    ROWS_MOST = 40,
    SKIPPED_MOST = 5,
    HEADING_WIDTH = 16,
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

/* A long path gives way to a letter, which a line above the table explains. */
static void add_headings(Screen *screen, Table *table, const Sweep *sweep)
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
    if (sweep->has_expectations) {
        table_add_heading(table, "meets");
    }
}

static void add_row(Table *table, const Sweep *sweep, const SweepRow *row)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        g_autofree char *text =
            vary_value_text(value_at(sweep_axis(sweep, i)->shown, sweep_position(sweep, row->index, i)));
        table_add(table, STYLE_PLAIN, "%s", text);
    }
    for (size_t i = 0; i < SWEEP_STAT_COUNT; i++) {
        table_add(table, STYLE_PLAIN, "%s", format_stat(SWEEP_STATS[i], row->of[SWEEP_STATS[i]].mean).text);
    }
    if (sweep->has_expectations) {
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
    g_autofree char *columns = g_strnfill(sweep->axes->len + SWEEP_STAT_COUNT + sweep->has_expectations, 'r');
    memset(columns, 'l', sweep->axes->len);
    g_autoptr(Table) table = table_new(columns);
    screen_gap(screen);
    add_headings(screen, table, sweep);
    for (size_t i = 0; i < rows->len; i++) {
        add_row(table, sweep, rows->pdata[i]);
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
    draw_table(screen, sweep);
    draw_skipped(screen, sweep);
    screen_list(screen, "Assumptions", STYLE_FAINT, sweep->assumptions);
}
