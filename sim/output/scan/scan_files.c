#include <math.h>

#include "sim/output/common/objects_text.h"
#include "sim/output/fit/fit_plot.h"
#include "sim/output/fit/fit_scenario.h"
#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/html.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/scan/redaction.h"
#include "sim/output/scan/scan_output.h"
#include "sim/output/scan/scan_text.h"

enum {
    MOST_PLOTTED_ROWS = 1000,
    MOST_NAMED = 5,
};

static char *folder_of(const char *folder, const char *workload)
{
    g_autofree char *name = scan_folder_name(workload);
    return g_build_filename(folder, name, NULL);
}

bool scan_files_prepare(const char *folder, const Documents *documents, const char *const *inputs,
                        GError **error)
{
    bool fine = result_folder_prepare(folder, RESULT_SCAN, inputs, error);
    for (guint i = 0; fine && i < documents->workloads->len; i++) {
        g_autofree char *own =
            folder_of(folder, ((const LinkedWorkload *)documents->workloads->pdata[i])->name);
        fine = !g_file_test(own, G_FILE_TEST_EXISTS) ||
               result_folder_prepare(own, RESULT_SCAN_WORKLOAD, inputs, error);
    }
    return fine;
}

/* Of every few rows, as the picture has no more pixels. */
static char *script_of(const void *data, PlotFormat format)
{
    const ScanWorkload *workload = data;
    const Observed *all = workload->observed;
    const size_t stride = (all->count + MOST_PLOTTED_ROWS - 1) / MOST_PLOTTED_ROWS;
    g_autoptr(Observed) few = observed_new(all->count / stride, all->step_s * (double)stride);
    few->load_from_cpu = all->load_from_cpu;
    few->dated = all->dated;
    few->starts_at_unix_s = all->starts_at_unix_s;
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        few->series[kind] = all->series[kind] ? g_new(double, few->count) : NULL;
        for (size_t row = 0; all->series[kind] && row < few->count; row++) {
            few->series[kind][row] = all->series[kind][row * stride];
        }
    }
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(BacktestPoint));
    for (size_t row = 0; row < few->count; row++) {
        g_array_append_val(points,
                           g_array_index(workload->fit->backtest.points, BacktestPoint, row * stride));
    }
    Fit fit = *workload->fit;
    fit.backtest.points = points;
    return fit_plot_script(&fit, few, format);
}

static GString *measurements_text(const Observed *observed)
{
    GString *text =
        g_string_new(observed->load_from_cpu ? "# rps is not measured: it stands for the CPU.\nt" : "t");
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        if (observed->series[kind]) {
            g_string_append_printf(text, ",%s", observed_name(kind));
        }
    }
    for (size_t row = 0; row < observed->count; row++) {
        g_string_append_printf(text, "\n%.15g",
                               (double)observed->starts_at_unix_s + (double)row * observed->step_s);
        for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
            if (observed->series[kind] && isnan(observed->series[kind][row])) {
                g_string_append_c(text, ',');
            } else if (observed->series[kind]) {
                g_string_append_printf(text, ",%.7g", observed->series[kind][row]);
            }
        }
    }
    return g_string_append_c(text, '\n');
}

static GString *manifests_text(const Documents *documents)
{
    g_autoptr(Value) objects = value_new_list((Origin){0});
    for (guint i = 0; i < documents->manifests->len; i++) {
        value_append(objects, object_redacted(((const Manifest *)documents->manifests->pdata[i])->object));
    }
    return objects_text(objects);
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Prometheus may no longer have the data that the earlier files were made of. */
static bool would_lose_earlier(const char *folder, const ScanWorkload *workload)
{
    g_autofree char *own = folder_of(folder, workload->name);
    return (!workload->fit && has_file(own, FIT_SCENARIO_FILE)) ||
           (!workload->observed && has_file(own, MEASUREMENTS_FILE));
}

/* Only a failure is worth a line for each workload. */
static bool write_workload(const char *folder, const Scan *scan, const ScanWorkload *workload,
                           const char *command, GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(ResultFiles) files = {.kind = RESULT_SCAN_WORKLOAD,
                                 .script_of = workload->fit ? script_of : NULL,
                                 .plotted = workload,
                                 .report = {.name = "scan", .command = command}};
    if (workload->patch) {
        patch_files_add(&files, workload->patch);
    }
    if (workload->fit) {
        result_files_add(&files, FIT_SCENARIO_FILE,
                         fit_scenario_text(workload->fit, workload->observed, workload->documents, notes));
        result_files_add(&files, FIT_LOAD_FILE, fit_load_text(workload->observed));
    }
    if (workload->documents) {
        result_files_add(&files, FIT_MANIFESTS_FILE, manifests_text(workload->documents));
    }
    if (workload->observed) {
        result_files_add(&files, MEASUREMENTS_FILE, measurements_text(workload->observed));
    }
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_scan(scan, workload));
    Screen screen = report_screen(&files.report);
    scan_page_draw(&screen, workload, ".");
    g_autofree char *own = folder_of(folder, workload->name);
    return result_folder_write(own, &files, notes, error);
}

static GString *index_page(const Scan *scan, GPtrArray *kept, const Report *report)
{
    GString *page = g_string_new(NULL);
    html_begin(page, "hpasim scan", NULL);
    html_element(page, "h1", NULL, "hpasim scan");
    html_blocks(page, report->document, 0, report->document->len);
    html_element(page, "h2", NULL, "A page for each workload");
    g_string_append(page, "<ul>\n");
    for (guint i = 0; i < scan->workloads->len; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        g_autofree char *name = scan_folder_name(workload->name);
        html_printf(page, "<li><a href=\"%s/" REPORT_FILE "\">%s</a>%s</li>\n", name, workload->name,
                    g_ptr_array_find(kept, workload->name, NULL) ? " (from an earlier scan)" : "");
    }
    g_string_append(page, "</ul>\n");
    html_element(page, "h2", NULL, "To reproduce it");
    html_element(page, "pre", NULL, report->command);
    g_string_append(page, "</main>\n");
    html_end(page);
    return page;
}

static int by_name(const void *a, const void *b)
{
    return g_strcmp0(*(char *const *)a, *(char *const *)b);
}

/* They may hold patches that the user still needs, so they stay. */
static void note_earlier_folders(const char *folder, const Scan *scan, GPtrArray *notes)
{
    g_autoptr(GHashTable) ours = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < scan->workloads->len; i++) {
        g_hash_table_add(ours, scan_folder_name(((const ScanWorkload *)scan->workloads->pdata[i])->name));
    }
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *summary = g_build_filename(folder, name, SUMMARY_FILE, NULL);
        if (!g_hash_table_contains(ours, name) &&
            file_has_mark(summary, "^\\{\\s*\"format\": ?\"hpasim-scan/")) {
            g_ptr_array_add(earlier, g_strdup(name));
        }
    }
    if (earlier->len > 0) {
        g_ptr_array_sort(earlier, by_name);
        g_autofree char *names = format_list(earlier, MOST_NAMED, "");
        sentences_add(notes, "Left from an earlier scan in %s, and not part of this one: %s.", folder, names);
    }
}

bool scan_files_write(const char *folder, Scan *scan, const char *command, GPtrArray *notes, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (guint i = 0; i < scan->workloads->len; i++) {
        ScanWorkload *workload = scan->workloads->pdata[i];
        if (would_lose_earlier(folder, workload)) {
            g_ptr_array_add(kept, workload->name);
            sentences_add(workload->notes, "Its folder is from an earlier scan, and was left as it was.");
        } else if (!write_workload(folder, scan, workload, command, error)) {
            return false;
        }
    }
    g_auto(Report) report = {.name = "scan", .command = command};
    Screen screen = report_screen(&report);
    if (kept->len > 0) {
        g_autofree char *names = format_list(kept, kept->len, "");
        sentences_add(notes,
                      "The files of %s are from an earlier scan, as this one has no model to replace them.",
                      names);
        screen_wrap(&screen, STYLE_WARNING, 0, "%s", (const char *)notes->pdata[notes->len - 1]);
    }
    scan_screen_draw(&screen, scan, "this one");
    g_auto(ResultFiles) files = {.kind = RESULT_SCAN};
    json_append(result_files_add(&files, SUMMARY_FILE, g_string_new(NULL)), json_of_scan(scan, NULL));
    result_files_add(&files, REPORT_FILE, index_page(scan, kept, &report));
    result_files_add(&files, COMMENT_FILE, report_markdown(&report));
    if (!result_folder_write(folder, &files, notes, error)) {
        return false;
    }
    note_earlier_folders(folder, scan, notes);
    return true;
}
