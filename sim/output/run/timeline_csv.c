#include "sim/output/formats/csv_cells.h"
#include "sim/output/run/run_output.h"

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
    csv_append_number(text, snapshot->t);
    g_string_append_c(text, ',');
    g_string_append(text, workload_cell);
    for (size_t i = 1; i < SNAPSHOT_COLUMN_COUNT; i++) {
        g_string_append_c(text, ',');
        csv_append_number(text, snapshot_get(snapshot, &SNAPSHOT_COLUMNS[i]));
    }
}

static char *end_of_row(const char *candidate)
{
    g_autofree char *cell = candidate ? csv_text(candidate) : NULL;
    return cell ? g_strconcat(",", cell, "\n", NULL) : g_strdup("\n");
}

void csv_append_timeline(GString *text, const Result *result, const char *candidate)
{
    if (text->len == 0) {
        append_timeline_header(text, candidate != NULL);
    }
    g_autofree char *row_end = end_of_row(candidate);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < result->workload_count; i++) {
        g_ptr_array_add(names, csv_text(result->workloads[i].name));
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

#define COLUMN(name)                                                                                         \
    {                                                                                                        \
#name, offsetof(DependencySample, name)                                                              \
    }

static const SnapshotColumn DEPENDENCY_COLUMNS[] = {
    COLUMN(rps),
    COLUMN(failed_rps),
    COLUMN(latency_mean_s),
    COLUMN(busy),
    COLUMN(concurrency),
    COLUMN(utilization),
    COLUMN(waiting),
    COLUMN(connections),
    COLUMN(connections_wanted),
    COLUMN(max_connections),
};

static void append_dependency_sample(GString *text, const GArray *timeline, size_t row, const char *name)
{
    g_autofree char *name_cell = csv_text(name);
    csv_append_number(text, plot_row_value(timeline, row, offsetof(DependencySample, t)));
    g_string_append_printf(text, ",%s", name_cell);
    for (size_t i = 0; i < G_N_ELEMENTS(DEPENDENCY_COLUMNS); i++) {
        g_string_append_c(text, ',');
        csv_append_number(text, plot_row_value(timeline, row, DEPENDENCY_COLUMNS[i].offset));
    }
}

void csv_append_dependency_timeline(GString *text, const Result *result, const char *candidate)
{
    if (text->len == 0) {
        g_string_append(text, "t,dependency");
        for (size_t i = 0; i < G_N_ELEMENTS(DEPENDENCY_COLUMNS); i++) {
            g_string_append_printf(text, ",%s", DEPENDENCY_COLUMNS[i].name);
        }
        g_string_append(text, candidate ? ",candidate\n" : "\n");
    }
    g_autofree char *row_end = end_of_row(candidate);
    const GPtrArray *timelines = result->dependency_timelines;
    for (size_t row = 0; row < ((const GArray *)timelines->pdata[0])->len; row++) {
        for (guint i = 0; i < timelines->len; i++) {
            append_dependency_sample(text, timelines->pdata[i], row, result->dependencies[i].name);
            g_string_append(text, row_end);
        }
    }
}
