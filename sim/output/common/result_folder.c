#include "sim/output/common/result_folder.h"

#include <glib/gstdio.h>

#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/file_set.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/html.h"
#include "sim/spec/error.h"

#define SVG_FILE "plot.svg"
#define PNG_FILE "plot.png"
#define PARTIAL_FOLDER "partial"
#define NO_GNUPLOT                                                                                           \
    "No plots: they need gnuplot (apt install gnuplot-nox, dnf install gnuplot or brew install gnuplot)."

#define BY(kind) (1U << RESULT_##kind)
#define BY_ALL (~0U)
#define NAMED(name) "^\\Q" name "\\E\\z"

typedef struct {
    const char *name; /* a regular expression, like the mark */
    unsigned writers;
    const char *mark;
    const char *comment; /* a file to take away has a seal, after these letters; else NULL */
} KnownFile;

static const KnownFile KNOWN_FILES[] = {
    {NAMED(SUMMARY_FILE), BY_ALL, "^\\{\\s*\"format\": ?\"hpasim-", NULL},
    {NAMED(CANDIDATES_FILE), BY(COMPARE) | BY(SWEEP) | BY(TUNE), "^[^\n]*,meets,cost,cost_sd,", NULL},
    {NAMED(TIMELINE_FILE), BY(RUN) | BY(COMPARE), "^t,workload,[^\n]*,hpa_sees,", NULL},
    {NAMED(DEPENDENCIES_FILE), BY(RUN) | BY(COMPARE), "^t,dependency,[^\n]*,connections_wanted,", NULL},
    {NAMED(EVENTS_FILE), BY(RUN) | BY(COMPARE),
     "^\\{[^\n]*\"t\": [^,]+, \"workload\": [^\n]*, \"reason\": ", NULL},
    {NAMED(BACKTEST_FILE), BY(FIT), "^t,measured,simulated,lowest,highest", NULL},
    {NAMED(SVG_FILE), BY_ALL, PLOT_MARK_SVG, NULL},
    {NAMED(PNG_FILE), BY_ALL, PLOT_MARK_PNG, NULL},
    {NAMED(REPORT_FILE), BY_ALL & ~BY(SWEEP), HTML_MARK, NULL},
    {NAMED(COMMENT_FILE), BY_ALL & ~BY(SWEEP), "^### hpasim ", NULL},
    {"^((patch|helm-values)(-[0-9]+)?|kustomization)\\.yaml\\z", BY(TUNE) | BY(SCAN_WORKLOAD), FILE_MARK_SEAL,
     "#"},
    {NAMED(FIT_SCENARIO_FILE), BY(FIT) | BY(SCAN_WORKLOAD), FILE_MARK_SEAL, "--"},
    {NAMED(FIT_MANIFESTS_FILE), BY(FIT) | BY(SCAN_WORKLOAD), FILE_MARK_SEAL, "#"},
    {NAMED(FIT_LOAD_FILE), BY(FIT) | BY(SCAN_WORKLOAD), FILE_MARK_SEAL, "#"},
    {NAMED(MEASUREMENTS_FILE), BY(SCAN_WORKLOAD), FILE_MARK_SEAL, "#"},
};

bool result_folder_has_name(const char *name)
{
    bool known = g_str_equal(name, PARTIAL_FOLDER);
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_FILES); i++) {
        known = known || g_regex_match_simple(KNOWN_FILES[i].name, name, G_REGEX_RAW, 0);
    }
    return known;
}

static bool is_written_by(const KnownFile *known, ResultKind kind)
{
    return known->writers & (1U << kind);
}

/* NULL unless a result of this kind takes the place of such a file. */
static const KnownFile *displaced_by(ResultKind kind, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_FILES); i++) {
        const KnownFile *known = &KNOWN_FILES[i];
        if ((!known->comment || is_written_by(known, kind)) &&
            g_regex_match_simple(known->name, name, G_REGEX_RAW, 0)) {
            return known;
        }
    }
    return NULL;
}

static bool check_not_input(const char *path, const char *const *inputs, GError **error)
{
    for (; inputs && *inputs; inputs++) {
        GStatBuf ours;
        GStatBuf theirs;
        if (g_stat(path, &ours) == 0 && g_stat(*inputs, &theirs) == 0 && ours.st_dev == theirs.st_dev &&
            ours.st_ino == theirs.st_ino) {
            g_set_error(
                error, HPASIM_ERROR, ERROR_INPUT,
                "%s: the result would take the place of this input, expected another folder for --out",
                *inputs);
            return false;
        }
    }
    return true;
}

/* Unless `surely_used`, only the inputs are looked after. */
static bool check_folder(const char *folder, bool surely_used, ResultKind kind, const char *const *inputs,
                         GError **error)
{
    bool fine = true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; fine && listing && (name = g_dir_read_name(listing));) {
        const KnownFile *known = displaced_by(kind, name);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (known && surely_used && is_written_by(known, kind)) {
            fine = check_not_input(path, inputs, error) && file_check_replaceable(path, known->mark, error);
        } else if (known && file_has_mark(path, known->mark)) {
            fine = check_not_input(path, inputs, error);
        }
    }
    return fine;
}

bool result_folder_prepare(const char *folder, ResultKind kind, const char *const *inputs, GError **error)
{
    g_autofree char *aside = g_build_filename(folder, PARTIAL_FOLDER, NULL);
    return file_set_make_folder(folder, error) && check_folder(folder, true, kind, inputs, error) &&
           check_folder(aside, false, kind, inputs, error);
}

static void text_free(void *text)
{
    if (text) {
        g_string_free(text, TRUE);
    }
}

GString *result_files_add(ResultFiles *files, const char *name, GString *text)
{
    if (!files->names) {
        files->names = g_ptr_array_new_null_terminated(0, g_free, TRUE);
        files->texts = g_ptr_array_new_with_free_func(text_free);
    }
    g_ptr_array_add(files->names, g_strdup(name));
    g_ptr_array_add(files->texts, text);
    return text;
}

void result_files_clear(ResultFiles *files)
{
    g_clear_pointer(&files->names, g_ptr_array_unref);
    g_clear_pointer(&files->texts, g_ptr_array_unref);
    report_clear(&files->report);
}

static GString *draw(const ResultFiles *files, PlotFormat format, GError **error)
{
    g_autofree char *script = files->script_of(files->plotted, format);
    return gnuplot_draw(script, error);
}

/* Both or neither. Returns the SVG. */
static const GString *add_plots(ResultFiles *files, GError **error)
{
    g_autoptr(GString) svg = draw(files, PLOT_SVG, error);
    GString *png = svg ? draw(files, PLOT_PNG, error) : NULL;
    if (!png) {
        return NULL;
    }
    const GString *added = result_files_add(files, SVG_FILE, g_steal_pointer(&svg));
    result_files_add(files, PNG_FILE, gnuplot_mark_png(png));
    return added;
}

static bool replace_earlier(const char *folder, ResultFiles *files, GError **error)
{
    g_autoptr(FileSet) set = file_set_new();
    for (guint i = 0; i < files->names->len; i++) {
        const KnownFile *known = displaced_by(files->kind, files->names->pdata[i]);
        g_assert(known && is_written_by(known, files->kind));
        if (known->comment) {
            file_seal(files->texts->pdata[i], known->comment);
        }
        file_set_put(set, files->names->pdata[i], known->mark, g_steal_pointer(&files->texts->pdata[i]));
    }
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        const KnownFile *known = displaced_by(files->kind, name);
        if (known && !g_strv_contains((const char *const *)files->names->pdata, name)) {
            file_set_put(set, name, known->mark, NULL);
        }
    }
    return file_set_write(set, folder, error);
}

static void note_earlier_partial(const char *folder, GPtrArray *notes)
{
    g_autofree char *aside = g_build_filename(folder, PARTIAL_FOLDER, NULL);
    g_autofree char *summary = g_build_filename(aside, SUMMARY_FILE, NULL);
    if (file_has_mark(summary, displaced_by(RESULT_RUN, SUMMARY_FILE)->mark)) {
        g_ptr_array_add(
            notes, g_strdup_printf("%s holds an earlier, incomplete result, which you can delete.", aside));
    }
}

bool result_folder_write(const char *folder, ResultFiles *files, GPtrArray *notes, GError **error)
{
    g_autoptr(GError) plot_error = NULL;
    const bool lacks_gnuplot = files->script_of && !gnuplot_is_installed();
    const GString *svg = files->script_of && !lacks_gnuplot ? add_plots(files, &plot_error) : NULL;
    if (files->report.document) {
        const char *no_plot = plot_error      ? plot_error->message
                              : lacks_gnuplot ? NO_GNUPLOT
                                              : "There is nothing to plot.";
        result_files_add(files, REPORT_FILE, report_html(&files->report, svg, no_plot));
        result_files_add(files, COMMENT_FILE, report_markdown(&files->report));
    }
    g_autofree char *summary = g_build_filename(folder, SUMMARY_FILE, NULL);
    const bool aside = (files->partial || plot_error) && g_file_test(summary, G_FILE_TEST_EXISTS);
    g_autofree char *place = g_build_filename(folder, aside ? PARTIAL_FOLDER : NULL, NULL);
    if (!replace_earlier(place, files, error)) {
        return false;
    }
    g_autofree char *names = g_strjoinv(", ", (char **)files->names->pdata);
    g_ptr_array_add(notes, g_strdup_printf("Wrote to %s: %s", place, names));
    if (aside) {
        g_ptr_array_add(notes,
                        g_strdup_printf("That is incomplete, so %s still holds the earlier result.", folder));
    } else {
        note_earlier_partial(folder, notes);
    }
    if (lacks_gnuplot) {
        g_ptr_array_add(notes, g_strdup(NO_GNUPLOT));
    }
    if (plot_error) {
        g_propagate_error(error, g_steal_pointer(&plot_error));
        return false;
    }
    return true;
}
