#include "sim/output/run/csv_out.h"

#include <csv.h>
#include <stdio.h>
#include <string.h>

#include "sim/output/formats/plain_text.h"

static char *text_cell(const char *text)
{
    g_autofree char *plain = plain_text(text);
    const char first = plain[strspn(plain, " ")];
    g_autofree char *inert = g_strconcat(first && strchr("=+-@", first) ? "'" : "", plain, NULL);
    if (!strpbrk(inert, "\",; ")) {
        return g_steal_pointer(&inert);
    }
    const size_t size = csv_write(NULL, 0, inert, strlen(inert));
    char *quoted = g_malloc0(size + 1);
    csv_write(quoted, size, inert, strlen(inert));
    return quoted;
}

/* Whole numbers in full, so that times and bytes stay exact; the rest to six digits. */
static void append_number(GString *text, double number)
{
    char cell[32];
    if (!isfinite(number)) {
        return;
    }
    if (fabs(number) < 0x1p53 && (number == floor(number) || fabs(number) >= 1e5)) {
        snprintf(cell, sizeof cell, "%lld", llround(number));
    } else {
        snprintf(cell, sizeof cell, "%.6g", number);
    }
    g_string_append(text, cell);
}

static void append_timeline_header(GString *text, bool with_candidate)
{
    g_string_append_printf(text, "%s,workload", SNAPSHOT_COLUMNS[0].name);
    for (size_t i = 1; i < SNAPSHOT_COLUMN_COUNT; i++) {
        g_string_append_printf(text, ",%s", SNAPSHOT_COLUMNS[i].name);
    }
    g_string_append(text, with_candidate ? ",candidate\n" : "\n");
}

static void append_snapshot(GString *text, const Snapshot *snapshot, const char *workload_cell)
{
    append_number(text, snapshot->t);
    g_string_append_c(text, ',');
    g_string_append(text, workload_cell);
    for (size_t i = 1; i < SNAPSHOT_COLUMN_COUNT; i++) {
        g_string_append_c(text, ',');
        append_number(text, snapshot_get(snapshot, &SNAPSHOT_COLUMNS[i]));
    }
}

void csv_append_timeline(GString *text, const Result *result, const char *candidate)
{
    if (text->len == 0) {
        append_timeline_header(text, candidate != NULL);
    }
    g_autofree char *candidate_cell = candidate ? text_cell(candidate) : NULL;
    g_autofree char *row_end = candidate ? g_strconcat(",", candidate_cell, "\n", NULL) : g_strdup("\n");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < result->workload_count; i++) {
        g_ptr_array_add(names, text_cell(result->workloads[i].name));
    }
    const size_t rows = result->workload_count > 0 ? result->workloads[0].timeline->len : 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < result->workload_count; i++) {
            append_snapshot(text, &g_array_index(result->workloads[i].timeline, Snapshot, row),
                            names->pdata[i]);
            g_string_append(text, row_end);
        }
    }
}

static void append_figure_names(GString *text)
{
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        g_string_append_printf(text, ",%s,%s_sd", FIGURE_NAMES[kind], FIGURE_NAMES[kind]);
    }
}

static void append_spread(GString *text, Spread spread)
{
    g_string_append_c(text, ',');
    append_number(text, spread.mean);
    g_string_append_c(text, ',');
    append_number(text, spread.sd);
}

void csv_append_candidates(GString *text, const GPtrArray *candidates)
{
    g_string_append(text, "name,meets");
    append_figure_names(text);
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = candidates->pdata[i];
        g_autofree char *name = text_cell(candidate->name);
        g_string_append_printf(text, "\n%s,%s", name,
                               candidate_seeds_met(candidate) == candidate->seeds ? "true" : "false");
        for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
            append_spread(text, candidate_spread(candidate, kind));
        }
    }
    g_string_append_c(text, '\n');
}

static void append_sweep_row(GString *text, const Sweep *sweep, const SweepRow *row)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const Value *value = value_at(sweep_axis(sweep, i)->shown, sweep_position(sweep, row->index, i));
        g_autofree char *typed = vary_value_text(value);
        g_autofree char *cell = value_kind(value) == VALUE_NUMBER ? g_strdup(typed) : text_cell(typed);
        g_string_append_printf(text, "%s,", cell);
    }
    g_string_append(text, sweep_meets(sweep, row) ? "true" : "false");
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++) {
        append_spread(text, row->problem ? (Spread){NAN, NAN, NAN, NAN} : row->of[kind]);
    }
    g_autofree char *problem = text_cell(row->problem ? row->problem : "");
    g_string_append_printf(text, ",%s\n", problem);
}

void csv_append_sweep(GString *text, const Sweep *sweep)
{
    for (size_t i = 0; i < sweep->axes->len; i++) {
        g_autofree char *path = text_cell(sweep_axis(sweep, i)->path);
        g_string_append_printf(text, "%s,", path);
    }
    g_string_append(text, "meets");
    append_figure_names(text);
    g_string_append(text, ",skipped\n");
    for (size_t i = 0; i < sweep->rows->len; i++) {
        append_sweep_row(text, sweep, sweep_row(sweep, i));
    }
}
