#include "sim/input/trace/csv_table.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/document/suggest.h"
#include "sim/input/trace/cell_date.h"
#include "sim/input/trace/cell_unit.h"
#include "sim/input/trace/column_name.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"

/* A value such as 1,204, until the rest of the file tells what its mark means. */
typedef struct {
    GArray *samples;
    guint position;
    char mark;
} AmbiguousNumber;

void csv_table_take_header(CsvTable *table)
{
    g_strfreev(table->names);
    table->names = g_strdupv((GStrv)csv_rows_cells(table->rows));
    table->width = csv_rows_count(table->rows);
    table->header = csv_rows_origin(table->rows);
}

void csv_table_rename(CsvTable *table, size_t index, const char *name)
{
    g_free(table->names[index]);
    table->names[index] = g_strdup(name);
}

void csv_table_number_columns(CsvTable *table)
{
    for (size_t i = 0; i < table->width; i++) {
        g_autofree char *name = g_strdup_printf("column %zu", i + 1);
        csv_table_rename(table, i, name);
    }
}

size_t csv_table_find(const CsvTable *table, const char *name)
{
    for (size_t i = 0; i < table->width; i++) {
        if (g_ascii_strcasecmp(table->names[i], name) == 0) {
            return i;
        }
    }
    return NO_COLUMN;
}

const char *csv_table_cell(const CsvTable *table, size_t index)
{
    return index < csv_rows_count(table->rows) ? csv_rows_cells(table->rows)[index] : "";
}

bool csv_table_fail(const CsvTable *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    origin_fail(table->error, (Origin){csv_rows_origin(table->rows).file, 0}, "%s", message);
    return false;
}

static bool fail_at_cell(const CsvTable *table, size_t index, const char *expected)
{
    g_autoptr(Value) cell = value_new_string(csv_rows_origin(table->rows), csv_table_cell(table, index));
    const Field field = field_root(cell, table->names[index], table->error);
    field_expected(&field, "%s", expected);
    return false;
}

bool csv_table_is_time(const char *text)
{
    Timestamp time;
    bool dated;
    TraceDates order = TRACE_DATES_UNSAID;
    return cell_time_parse(text, 1, &time, &dated) || cell_date_parse(text, &order, &time) != CELL_DATE_NONE;
}

bool csv_table_fail_column(const CsvTable *table, const GPtrArray *names)
{
    g_autofree const char **list = g_new0(const char *, names->len + 1);
    for (guint i = 0; i < names->len; i++) {
        list[i] = names->pdata[i];
    }
    g_autofree char *hint = suggest_text(table->options->column, list);
    return csv_table_fail(table, "there is no column \"%s\", %s", table->options->column, hint);
}

bool csv_table_decide_values(CsvTable *table, const GPtrArray *names)
{
    SeriesSet *set = table->set;
    ColumnName agreed = {.values = TRACE_VALUES_UNSAID, .rate_unit_s = 1};
    for (guint i = 0; i < names->len; i++) {
        const ColumnName name = column_name_read(names->pdata[i]);
        const bool other_factor = i > 0 && name.factor != set->factor;
        set->factor = name.factor;
        if (set->values == TRACE_VALUES_UNSAID && !table->options->bare_unit) {
            set->hinted_unit_s = fmax(set->hinted_unit_s, name.hinted_unit_s);
            set->whole_counts |= name.is_whole && name.factor == 1;
        }
        if (name.values == TRACE_VALUES_UNSAID && !other_factor) {
            continue;
        }
        if (other_factor || (agreed.values != TRACE_VALUES_UNSAID &&
                             (name.rate_unit_s != agreed.rate_unit_s ||
                              (name.values != agreed.values && set->values == TRACE_VALUES_UNSAID)))) {
            origin_fail(table->error, table->header,
                        "by their names the columns are in different units and cannot be summed; pick one "
                        "with %s",
                        table->options->column_option);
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
    return g_strv_contains(FIELD_WORDS("", "null", "nan", "undefined", "n/a", "na", "#n/a", "-"), word);
}

static bool fail_at_value(const CsvTable *table, size_t index)
{
    const char *unit = table->options->bare_unit;
    g_autofree char *expected =
        unit ? g_strdup_printf("%s as a bare number of 0 or more (in Grafana, turn off \"Formatted data\")",
                               unit)
             : g_strdup("a number of 0 or more, bare or with a unit such as req/s");
    return fail_at_cell(table, index, expected);
}

/* A file has one unit and one decimal mark. A bare 0 goes with any unit. */
static bool check_like_the_rest(CsvTable *table, size_t index, const CellNumber *number, double per_s)
{
    if (per_s > 0 || number->value > 0) {
        if (!isnan(table->cell_unit_s) && per_s != table->cell_unit_s) {
            g_autofree char *expected =
                g_strconcat("the same unit as in the cells before; pick one series with ",
                            table->options->column_option, NULL);
            return fail_at_cell(table, index, expected);
        }
        table->cell_unit_s = per_s;
    }
    if (number->decimal_mark) {
        if (table->decimal_mark && number->decimal_mark != table->decimal_mark) {
            return fail_at_cell(table, index, "the same decimal mark as in the rows above");
        }
        table->decimal_mark = number->decimal_mark;
    }
    return true;
}

/* A time that repeats the one before is refused here already, so that endless input ends. */
static bool append_sample(CsvTable *table, GArray *samples, const Sample *sample)
{
    if (++table->sample_count > LIMIT_TRACE_VALUES) {
        origin_fail(table->error, csv_rows_origin(table->rows),
                    "the trace is over the limit of %d million values; pick one series with %s, or export "
                    "their sum or longer steps",
                    LIMIT_TRACE_VALUES / 1000000, table->options->column_option);
        return false;
    }
    Sample *last = samples->len > 0 ? &g_array_index(samples, Sample, samples->len - 1) : NULL;
    if (last && last->at_s == sample->at_s && table->last_of_a_time_wins) {
        *last = *sample;
        return true;
    }
    if (last && !samples_check_apart(last, sample, table->options->path, table->error)) {
        return false;
    }
    g_array_append_val(samples, *sample);
    return true;
}

bool csv_table_value(CsvTable *table, size_t index, GArray *samples, double at_s)
{
    const char *cell = csv_table_cell(table, index);
    CellNumber number;
    double per_s;
    if (!cell_unit_parse(cell, &number, &per_s) || number.value < 0 ||
        (per_s > 0 && table->options->bare_unit)) {
        table->missing_count++;
        return is_missing(cell) || fail_at_value(table, index);
    }
    const Sample sample = {at_s, number.value, csv_rows_origin(table->rows).line};
    if (!check_like_the_rest(table, index, &number, per_s) || !append_sample(table, samples, &sample)) {
        return false;
    }
    if (number.doubtful_mark && number.doubtful_mark != table->decimal_mark) {
        const AmbiguousNumber doubt = {samples, samples->len - 1, number.doubtful_mark};
        g_array_append_val(table->doubts, doubt);
    }
    return true;
}

static bool check_width(const CsvTable *table)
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
                    count, plural(count), width, count > width ? "; does a number have a comma in it?" : "");
    }
    return count == width;
}

/* Times are not worth a guess: one that could have a thousands separator must be plain from the file. */
static bool check_time_mark(CsvTable *table, const char *cell)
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

/* Looks ahead for a date that can be read in one order only. A pipe cannot be read twice. */
static TraceDates find_date_order(const CsvTable *table)
{
    const char *path = table->options->path;
    g_autoptr(CsvRows) rows =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? csv_rows_open(path, table->options->opened, NULL) : NULL;
    TraceDates order = TRACE_DATES_UNSAID;
    while (rows && order == TRACE_DATES_UNSAID && csv_rows_next(rows, NULL)) {
        Timestamp time;
        if (table->time_index < csv_rows_count(rows)) {
            cell_date_parse(csv_rows_cells(rows)[table->time_index], &order, &time);
        }
    }
    return order;
}

static bool read_date(CsvTable *table, const char *text, Timestamp *time)
{
    CellDate date = cell_date_parse(text, &table->dates, time);
    if (date == CELL_DATE_AMBIGUOUS) {
        table->dates = find_date_order(table);
        date = cell_date_parse(text, &table->dates, time);
    }
    return date == CELL_DATE_READ ||
           fail_at_cell(table, table->time_index,
                        date == CELL_DATE_AMBIGUOUS
                            ? "a date with the year first, since no row tells the day from the month; or say "
                              "which with --load-dates day-first or month-first (in curve.trace, dates = ...)"
                            : "seconds, a Unix time, or a date, best with the year first, such as 2024-03-01 "
                              "10:00:00");
}

bool csv_table_time(CsvTable *table, double *at_s)
{
    const char *text = csv_table_cell(table, table->time_index);
    if (!check_width(table) || !check_time_mark(table, text)) {
        return false;
    }
    g_autofree char *joined = table->clock_index == NO_COLUMN
                                  ? NULL
                                  : g_strjoin(" ", text, csv_table_cell(table, table->clock_index), NULL);
    text = joined ? joined : text;
    Timestamp time;
    bool dated;
    if (!cell_time_parse(text, table->time_unit_s, &time, &dated) && !read_date(table, text, &time)) {
        return false;
    }
    if (table->row_count++ > 0 && dated != table->set->dated) {
        return fail_at_cell(table, table->time_index, "the same kind of time as in the rows above");
    }
    table->set->dated = dated;
    table->zoneless |= !time.has_zone;
    *at_s = time.unix_s;
    return true;
}

static bool settle_doubts(const CsvTable *table)
{
    /* Where semicolons part the cells, a point may well set thousands apart. */
    const bool point_is_safe = csv_rows_separator(table->rows) != ';';
    for (guint i = 0; i < table->doubts->len; i++) {
        const AmbiguousNumber *doubt = &g_array_index(table->doubts, AmbiguousNumber, i);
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

static bool finish(const CsvTable *table)
{
    SeriesSet *set = table->set;
    if (table->cell_unit_s > 0) {
        set->unit_s = table->cell_unit_s;
        set->values = table->options->values == TRACE_VALUES_UNSAID ? TRACE_RATE : set->values;
        set->values_guessed = set->whole_counts = false;
        set->hinted_unit_s = 0;
    }
    series_set_remark_missing(set, table->missing_count);
    if (table->dates != TRACE_DATES_UNSAID) {
        g_string_append_printf(set->remarks, "; dates have the %s first",
                               table->dates == TRACE_DAY_FIRST ? "day" : "month");
    }
    g_string_append(set->remarks, table->zoneless ? "; times are taken as UTC" : "");
    return settle_doubts(table);
}

bool csv_table_read(CsvRows *rows, const TraceOptions *options, SeriesSet *set, CsvReader *reader,
                    GError **error)
{
    GError *failure = NULL;
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(AmbiguousNumber));
    CsvTable table = {.rows = rows,
                      .options = options,
                      .set = set,
                      .clock_index = NO_COLUMN,
                      .time_unit_s = 1,
                      .error = &failure,
                      .doubts = doubts,
                      .dates = options->dates,
                      .cell_unit_s = NAN};
    csv_table_take_header(&table);
    const bool read = reader(&table) && !failure && finish(&table);
    g_strfreev(table.names);
    if (!read) {
        g_propagate_error(error, failure);
    }
    return read;
}
