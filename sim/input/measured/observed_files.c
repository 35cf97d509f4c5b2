#include "sim/input/measured/observed_files.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/measured/observed_grid.h"
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"

#define OTHER_TIME_UNITS "ms|millis|milliseconds|us|microseconds|ns|nanoseconds"

/* The unit of each series other than the load, and the last words of a name that say that it is in another.
 */
static const struct {
    const char *name, *others;
} UNITS[OBSERVED_KINDS] = {
    [OBSERVED_CPU_CORES] = {"cores", "m|millicores|millicpu|nanocores|percent|pct|%"},
    [OBSERVED_REPLICAS] = {"pods", NULL},
    [OBSERVED_READY] = {"pods", NULL},
    [OBSERVED_MEMORY_BYTES] = {"bytes", "[kmg]i?b|[kmg]i|(kilo|mega|giga)bytes|percent|pct|%"},
    [OBSERVED_P50_S] = {"seconds", OTHER_TIME_UNITS},
    [OBSERVED_P95_S] = {"seconds", OTHER_TIME_UNITS},
    [OBSERVED_THROTTLED_SHARE] = {"fractions of 1", "percent|pct|%"},
};

typedef struct {
    Measured of[OBSERVED_KINDS];
    const char *names[OBSERVED_KINDS + 1];
    TraceOptions load_options; /* without a path */
    GPtrArray *remarks;
} Sources;

static void sources_clear(Sources *sources)
{
    for (size_t kind = 0; kind < OBSERVED_KINDS; kind++) {
        Measured *measured = &sources->of[kind];
        g_free(measured->path);
        g_free(measured->column);
        series_set_clear(&measured->set);
    }
    g_ptr_array_unref(sources->remarks);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sources, sources_clear)

static Origin origin_in(const char *path, int line)
{
    return (Origin){g_intern_string(path), line};
}

/* "CPU cores" is cpu_cores. OBSERVED_KINDS if it is none. */
static ObservedKind kind_named(const char *name)
{
    g_autofree char *plain = g_strdelimit(g_ascii_strdown(name, -1), " -", '_');
    if (strcmp(plain, "throttled_periods") == 0) {
        return OBSERVED_THROTTLED_SHARE;
    }
    ObservedKind kind = 0;
    while (kind < OBSERVED_KINDS && strcmp(plain, observed_name(kind)) != 0) {
        kind++;
    }
    return kind;
}

static bool add_source(Sources *sources, ObservedKind kind, const char *path, const char *column,
                       GError **error)
{
    Measured *measured = &sources->of[kind];
    if (measured->path) {
        origin_fail(error, origin_in(path, 0), "%s is given twice, here and in %s; expected it once",
                    observed_name(kind), measured->path);
        return false;
    }
    measured->path = g_strdup(path);
    measured->column = g_strdup(column);
    return true;
}

static bool check_rereadable(const char *path, GError **error)
{
    if (text_file_is_pipe(path)) {
        origin_fail(error, origin_in(path, 0),
                    "it is read more than once, so it cannot be a pipe; save it to a file first");
        return false;
    }
    return true;
}

/* Counts up to two, which a series needs. A fault in the file is left for the reading of the series to
 * report. */
static bool has_numbers(const Sources *sources, const char *path, size_t column)
{
    g_autoptr(CsvRows) rows = csv_rows_open(path, sources->load_options.opened, NULL);
    g_autoptr(GError) error = NULL;
    int found = 0;
    while (rows && found < 2 && csv_rows_next(rows, &error)) {
        found += column < csv_rows_count(rows) && strpbrk(csv_rows_cells(rows)[column], "0123456789");
    }
    return found == 2 || error;
}

static bool add_table(Sources *sources, const char *path, GError **error)
{
    g_autoptr(CsvRows) rows =
        check_rereadable(path, error) ? csv_rows_open(path, sources->load_options.opened, error) : NULL;
    if (!rows) {
        return false;
    }
    g_autofree char *file = g_filename_display_basename(path);
    size_t found = 0;
    g_autoptr(GString) others = g_string_new(NULL);
    for (size_t i = 0; i < csv_rows_count(rows); i++) {
        const char *name = csv_rows_cells(rows)[i];
        const ObservedKind kind = kind_named(name);
        if (kind > OBSERVED_REPLICAS && kind < OBSERVED_KINDS && !has_numbers(sources, path, i)) {
            g_ptr_array_add(
                sources->remarks,
                g_strdup_printf("%s: \"%s\" has fewer than two numbers, and is not read.", file, name));
        } else if (kind < OBSERVED_KINDS && !add_source(sources, kind, path, name, error)) {
            return false;
        }
        found += kind < OBSERVED_KINDS;
        if (kind == OBSERVED_KINDS && *name && !column_name_read(name).is_time) {
            g_string_append_printf(others, "%s\"%s\"", others->len > 0 ? ", " : "", name);
        }
    }
    if (found == 0) {
        origin_fail(
            error, csv_rows_origin(rows),
            "expected a CSV header such as t,rps,cpu_cores,replicas; give the export of one series as "
            "--observed SERIES=FILE");
    } else if (others->len > 0) {
        g_ptr_array_add(sources->remarks, g_strdup_printf("%s: not read: %s.", file, others->str));
    }
    return found > 0;
}

/* A file's own name may have "=" or "#" in it. */
static bool add_option(Sources *sources, const char *option, GError **error)
{
    if (!strchr(option, '=') || g_file_test(option, G_FILE_TEST_EXISTS)) {
        return add_table(sources, option, error);
    }
    g_auto(GStrv) parts = g_strsplit(option, "=", 2);
    const ObservedKind kind = kind_named(parts[0]);
    if (kind == OBSERVED_KINDS) {
        g_autofree char *hint = suggest_text(parts[0], sources->names);
        origin_fail(error, origin_in("--observed", 0), "there is no series \"%s\", %s", parts[0], hint);
        return false;
    }
    char *column = g_file_test(parts[1], G_FILE_TEST_EXISTS) ? NULL : strchr(parts[1], '#');
    if (column) {
        *column++ = '\0';
    }
    return (kind != OBSERVED_RPS || check_rereadable(parts[1], error)) &&
           add_source(sources, kind, parts[1], column, error);
}

static TraceOptions options_of(const Sources *sources, ObservedKind kind)
{
    const Measured *measured = &sources->of[kind];
    TraceOptions options = kind == OBSERVED_RPS ? sources->load_options : TRACE_OPTIONS(NULL);
    options.path = measured->path;
    options.opened = sources->load_options.opened;
    options.column = measured->column ? measured->column : options.column;
    options.dates = sources->load_options.dates;
    options.column_option = "--observed 'SERIES=FILE#COLUMN'";
    options.bare_unit = UNITS[kind].name;
    /* Only the load and the CPU can be running totals. */
    options.values = kind == OBSERVED_RPS || kind == OBSERVED_CPU_CORES ? options.values : TRACE_RATE;
    return options;
}

/* From CPU seconds so far to the cores in use since the sample before. A fall is a restart from 0. */
static void differentiate(GArray *samples)
{
    for (guint i = samples->len; i-- > 1;) {
        Sample *sample = &g_array_index(samples, Sample, i);
        const double before = sample->value < sample[-1].value ? 0 : sample[-1].value;
        sample->value = (sample->value - before) / (sample->at_s - sample[-1].at_s);
    }
    g_array_remove_range(samples, 0, MIN(samples->len, 1));
}

/* Labels, which follow a brace, say nothing of the unit. */
static bool check_unit(const Measured *measured, ObservedKind kind, GError **error)
{
    if (!UNITS[kind].others) {
        return true;
    }
    g_autofree char *pattern = g_strdup_printf("^[^{]*[_ (\\[](%s)[])]?(\\{|$)", UNITS[kind].others);
    const char *name = series_set_at(&measured->set, 0)->name;
    if (measured->set.factor != 1 || g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        origin_fail(
            error, origin_in(measured->path, 0),
            "by its name \"%s\" is in another unit, expected %s in %s; convert it in the query or the file",
            name, observed_name(kind), UNITS[kind].name);
        return false;
    }
    return true;
}

static bool read_measured(Sources *sources, ObservedKind kind, GError **error)
{
    Measured *measured = &sources->of[kind];
    const TraceOptions options = options_of(sources, kind);
    SeriesSet *set = &measured->set;
    *set = series_set_new(options.values);
    if (!trace_format_read(&options, set, error) || !check_unit(measured, kind, error)) {
        return false;
    }
    const bool adds_up = kind == OBSERVED_RPS || kind == OBSERVED_CPU_CORES || kind == OBSERVED_MEMORY_BYTES;
    if (set->series->len > 1 && !adds_up) {
        origin_fail(error, origin_in(measured->path, 0),
                    "found %u series, expected one for %s; narrow the query, or pick one with --observed "
                    "'%s=FILE#%s'",
                    set->series->len, observed_name(kind), observed_name(kind), series_set_at(set, 0)->name);
        return false;
    }
    for (guint i = 0; kind == OBSERVED_CPU_CORES && set->values == TRACE_COUNTER && i < set->series->len;
         i++) {
        differentiate(series_set_at(set, i)->samples);
    }
    return true;
}

static bool check_complete(const Sources *sources, GError **error)
{
    for (ObservedKind kind = 0; kind <= OBSERVED_REPLICAS; kind++) {
        if (!sources->of[kind].path) {
            const char *name = observed_name(kind);
            origin_fail(error, origin_in("--observed", 0),
                        "%s is missing; expected a column of that name, --observed %s=FILE or --observed "
                        "'%s=FILE#COLUMN'",
                        name, name, name);
            return false;
        }
    }
    return true;
}

Observed *observed_read(char *const *sources, const TraceFlags *flags, OpenedFiles *opened, GError **error)
{
    g_autoptr(Value) keys = trace_flags_keys(flags);
    GError *problem = NULL;
    const Field field = field_root(keys, NULL, &problem);
    g_auto(Sources) found = {.load_options = trace_options_read(NULL, &field),
                             .remarks = g_ptr_array_new_with_free_func(g_free)};
    found.load_options.opened = opened;
    if (problem) {
        g_propagate_error(error, problem);
        return NULL;
    }
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        found.names[kind] = observed_name(kind);
    }
    for (char *const *source = sources; source && *source; source++) {
        if (!add_option(&found, *source, error)) {
            return NULL;
        }
    }
    if (!check_complete(&found, error)) {
        return NULL;
    }
    for (ObservedKind kind = 0; kind < OBSERVED_KINDS; kind++) {
        if (found.of[kind].path && !read_measured(&found, kind, error)) {
            return NULL;
        }
    }
    const TraceOptions options = options_of(&found, OBSERVED_RPS);
    g_autoptr(Trace) load = trace_read(&options, error);
    Measured *rps = &found.of[OBSERVED_RPS];
    rps->set.first_s = options.from_s + (options.from_is_date ? 0 : rps->set.first_s);
    rps->gaps_are_zero = options.gaps == TRACE_GAPS_ZERO;
    Observed *observed = load ? observed_on_grid(found.of, load, error) : NULL;
    for (guint i = 0; observed && i < found.remarks->len; i++) {
        g_ptr_array_add(observed->readings, g_strdup(found.remarks->pdata[i]));
    }
    return observed;
}
