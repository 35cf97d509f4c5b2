#include <string.h>

#include "sim/input/field.h"
#include "sim/input/suggest.h"
#include "sim/input/timestamp.h"
#include "sim/input/trace/cell_number.h"
#include "sim/input/trace/column_name.h"
#include "sim/input/trace/formats.h"
#include "sim/spec/limits.h"

typedef struct {
    size_t index;
    GArray *samples;
} Column;

/* A value such as 1,204, until the rest of the file tells what its mark means. */
typedef struct {
    GArray *samples;
    guint position;
    char mark;
} Doubt;

typedef struct {
    CsvRows *rows;
    SeriesSet *set;
    GStrv names;
    size_t width;
    size_t time_index;
    double time_unit_s;
    GArray *columns, *doubts;
    char decimal_mark;
    size_t row_count, sample_count, missing_count;
    bool zoneless;
    GError **error;
} Table;

static bool fail_at_cell(const Table *table, size_t index, const char *expected)
{
    g_autoptr(Value) cell =
        value_new_string(csv_rows_origin(table->rows), csv_rows_cells(table->rows)[index]);
    const Field field = field_root(cell, table->names[index], table->error);
    field_expected(&field, "%s", expected);
    return false;
}

/* A Unix time between 1989 and 2128 tells its unit by its size. */
static bool parse_time(const char *text, double unit_s, Timestamp *time, bool *dated)
{
    CellNumber number;
    *dated = true;
    if (!cell_number_parse(text, &number)) {
        return timestamp_parse(text, time);
    }
    static const double PER_SECOND[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < G_N_ELEMENTS(PER_SECOND); i++) {
        *time = (Timestamp){.unix_s = number.value / PER_SECOND[i], .has_zone = true};
        if (time->unix_s >= 6e8 && time->unix_s < 5e9) {
            return true;
        }
    }
    *dated = false;
    time->unix_s = number.value * unit_s;
    return fabs(time->unix_s) < 1e8;
}

/* Names the columns, and tells whether the row is a header. */
static bool read_header(Table *table)
{
    const char *const *cells = csv_rows_cells(table->rows);
    Timestamp time;
    bool dated;
    const bool is_header = !parse_time(cells[0], 1, &time, &dated);
    table->width = csv_rows_count(table->rows);
    table->names = g_new0(char *, table->width + 1);
    table->time_unit_s = 1;
    for (size_t i = table->width; i-- > 0;) {
        table->names[i] = is_header || !*cells[i] ? g_strdup(cells[i]) : g_strdup_printf("column %zu", i + 1);
        const ColumnName name = column_name_read(table->names[i]);
        if (name.is_time) {
            table->time_index = i;
            table->time_unit_s = name.time_unit_s;
        }
    }
    return is_header;
}

static bool is_candidate(const Table *table, size_t index)
{
    return index != table->time_index && *table->names[index];
}

static void add_column(Table *table, size_t index)
{
    const Column column = {index, series_set_add(table->set, table->names[index])};
    g_array_append_val(table->columns, column);
}

static bool pick_column(Table *table, const char *wanted)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            g_ptr_array_add(names, table->names[i]);
            if (strcmp(table->names[i], wanted) == 0) {
                add_column(table, i);
            }
        }
    }
    if (table->columns->len == 0) {
        g_ptr_array_add(names, NULL);
        g_autofree char *hint = suggest_text(wanted, (const char *const *)names->pdata);
        origin_fail(table->error, csv_rows_origin(table->rows), "there is no column \"%s\", %s", wanted,
                    hint);
    }
    return table->columns->len > 0;
}

/* The one column that is named as the load; else all, if they can be series of one thing. */
static bool choose_columns(Table *table)
{
    size_t candidates = 0, loads = 0, load_index = 0;
    const char *misfit = NULL;
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            const ColumnName name = column_name_read(table->names[i]);
            candidates++;
            loads += name.is_load;
            load_index = name.is_load ? i : load_index;
            const bool is_total = g_ascii_strcasecmp(table->names[i], "total") == 0;
            misfit = name.is_other || name.is_time || name.is_load || is_total ? table->names[i] : misfit;
        }
    }
    if (loads == 1) {
        add_column(table, load_index);
        g_string_append(table->set->remarks, candidates > 1 ? "; the other columns are left out" : "");
        return true;
    }
    if (candidates == 0) {
        origin_fail(table->error, csv_rows_origin(table->rows), "found no named column beside the times");
        return false;
    }
    if (candidates > 1 && misfit) {
        origin_fail(
            table->error, csv_rows_origin(table->rows),
            "cannot tell which column is the load, and \"%s\" does not belong in a sum; pick one with "
            "curve.trace { file = ..., column = ... }",
            misfit);
        return false;
    }
    for (size_t i = 0; i < table->width; i++) {
        if (is_candidate(table, i)) {
            add_column(table, i);
        }
    }
    return true;
}

static bool decide_values(Table *table)
{
    SeriesSet *set = table->set;
    ColumnName agreed = {.values = TRACE_VALUES_UNSAID, .rate_unit_s = 1};
    for (guint i = 0; i < table->columns->len; i++) {
        const ColumnName name =
            column_name_read(table->names[g_array_index(table->columns, Column, i).index]);
        if (name.values == TRACE_VALUES_UNSAID) {
            continue;
        }
        if (agreed.values != TRACE_VALUES_UNSAID &&
            (name.rate_unit_s != agreed.rate_unit_s ||
             (name.values != agreed.values && set->values == TRACE_VALUES_UNSAID))) {
            origin_fail(
                table->error, csv_rows_origin(table->rows),
                "by their names the columns are in different units and cannot be summed; pick one with "
                "curve.trace { file = ..., column = ... }");
            return false;
        }
        agreed = name;
    }
    set->unit_s = agreed.rate_unit_s;
    if (set->values == TRACE_VALUES_UNSAID) {
        set->values_guessed = agreed.values == TRACE_VALUES_UNSAID;
        set->values = set->values_guessed ? TRACE_RATE : agreed.values;
    }
    return true;
}

static bool is_missing(const char *cell)
{
    g_autofree char *word = g_ascii_strdown(cell, -1);
    return g_strv_contains(FIELD_WORDS("", "null", "nan", "undefined", "n/a", "na", "#n/a"), word);
}

static bool read_value(Table *table, const Column *column, double at_s)
{
    const char *cell = csv_rows_cells(table->rows)[column->index];
    CellNumber number;
    if (!cell_number_parse(cell, &number) || number.value < 0) {
        table->missing_count++;
        return is_missing(cell) ||
               fail_at_cell(table, column->index, "a number of 0 or more, without a unit");
    }
    if (number.decimal_mark && table->decimal_mark && number.decimal_mark != table->decimal_mark) {
        return fail_at_cell(table, column->index, "the same decimal mark as in the rows above");
    }
    if (++table->sample_count > LIMIT_TRACE_VALUES) {
        origin_fail(table->error, csv_rows_origin(table->rows),
                    "the trace is over the limit of %d million values", LIMIT_TRACE_VALUES / 1000000);
        return false;
    }
    if (number.decimal_mark) {
        table->decimal_mark = number.decimal_mark;
    }
    if (number.doubtful_mark && number.doubtful_mark != table->decimal_mark) {
        const Doubt doubt = {column->samples, column->samples->len, number.doubtful_mark};
        g_array_append_val(table->doubts, doubt);
    }
    const Sample sample = {at_s, number.value, csv_rows_origin(table->rows).line};
    g_array_append_val(column->samples, sample);
    return true;
}

static bool check_width(const Table *table)
{
    const char *const *cells = csv_rows_cells(table->rows);
    size_t count = csv_rows_count(table->rows), width = table->width;
    while (width > table->time_index + 1 && !*table->names[width - 1]) {
        width--;
    }
    while (count > width && !*cells[count - 1]) {
        count--;
    }
    if (count != width) {
        origin_fail(table->error, csv_rows_origin(table->rows), "the row has %zu cell%s, expected %zu%s",
                    count, count == 1 ? "" : "s", width,
                    count > width ? "; does a number have a comma in it?" : "");
    }
    return count == width;
}

/* Times are not worth a guess: one that could have a thousands separator must be plain from the file. */
static bool check_time_mark(Table *table, const char *cell)
{
    CellNumber number;
    if (!cell_number_parse(cell, &number) || !number.doubtful_mark) {
        return true;
    }
    if (number.doubtful_mark == ',' || csv_rows_separator(table->rows) == ';' || table->decimal_mark == ',') {
        return fail_at_cell(table, table->time_index, "a time without what could be a thousands separator");
    }
    table->decimal_mark = '.';
    return true;
}

static bool read_row(Table *table)
{
    Timestamp time;
    bool dated;
    if (!check_width(table) || !check_time_mark(table, csv_rows_cells(table->rows)[table->time_index])) {
        return false;
    }
    if (!parse_time(csv_rows_cells(table->rows)[table->time_index], table->time_unit_s, &time, &dated)) {
        return fail_at_cell(
            table, table->time_index,
            "seconds, a Unix time, or a date with the year first, such as 2024-03-01 10:00:00");
    }
    if (table->row_count++ > 0 && dated != table->set->dated) {
        return fail_at_cell(table, table->time_index, "the same kind of time as in the rows above");
    }
    table->set->dated = dated;
    table->zoneless |= !time.has_zone;
    for (guint i = 0; i < table->columns->len; i++) {
        if (!read_value(table, &g_array_index(table->columns, Column, i), time.unix_s)) {
            return false;
        }
    }
    return true;
}

static bool settle_doubts(const Table *table)
{
    /* Where semicolons part the cells, a point in a count more likely sets thousands apart. */
    const bool point_is_safe = csv_rows_separator(table->rows) != ';' || table->set->values == TRACE_RATE;
    for (guint i = 0; i < table->doubts->len; i++) {
        const Doubt *doubt = &g_array_index(table->doubts, Doubt, i);
        Sample *sample = &g_array_index(doubt->samples, Sample, doubt->position);
        if (table->decimal_mark && table->decimal_mark != doubt->mark) {
            sample->value = round(sample->value * 1000);
        } else if (!table->decimal_mark && (doubt->mark == ',' || !point_is_safe)) {
            origin_fail(
                table->error, (Origin){csv_rows_origin(table->rows).file, sample->line},
                "the \"%c\" could be a decimal mark or a thousands separator (%.3f or %.0f), expected "
                "numbers without thousands separators",
                doubt->mark, sample->value, sample->value * 1000);
            return false;
        }
    }
    return true;
}

static bool read_table(Table *table, const TraceOptions *options)
{
    const bool has_header = read_header(table);
    if (!(options->column ? pick_column(table, options->column) : choose_columns(table)) ||
        !decide_values(table) || (!has_header && !read_row(table))) {
        return false;
    }
    while (csv_rows_next(table->rows, table->error) && read_row(table)) {
    }
    if (table->missing_count > 0) {
        g_string_append_printf(table->set->remarks, "; %zu missing value%s", table->missing_count,
                               table->missing_count > 1 ? "s" : "");
    }
    g_string_append(table->set->remarks, table->zoneless ? "; times are taken as UTC" : "");
    return !*table->error && settle_doubts(table);
}

bool plain_csv_read(CsvRows *rows, const TraceOptions *options, SeriesSet *set, GError **error)
{
    GError *failure = NULL;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(Doubt));
    Table table = {.rows = rows, .set = set, .columns = columns, .doubts = doubts, .error = &failure};
    const bool read = read_table(&table, options);
    g_strfreev(table.names);
    if (!read) {
        g_propagate_error(error, failure);
    }
    return read;
}
