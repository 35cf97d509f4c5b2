/* What all CSV readers share: times and values out of cells, and what only the whole file can tell about
 * them, such as its decimal mark and the order of day and month. Failures go to `error`. */
#pragma once

#include "sim/input/trace/csv_rows.h"
#include "sim/input/trace/series.h"

#define NO_COLUMN SIZE_MAX

typedef struct {
    CsvRows *rows;
    const TraceOptions *options;
    SeriesSet *set;
    GStrv names;
    size_t width;
    Origin header;
    size_t time_index;
    size_t clock_index; /* of the time of day, if it stands apart from the date; else NO_COLUMN */
    double time_unit_s;
    bool last_of_a_time_wins; /* else a repeated time is refused */
    GError **error;

    /* Gathered from the rows. */
    GArray *doubts;
    char decimal_mark;
    TraceDates dates;
    double cell_unit_s; /* 0: the cells have no unit; NAN: there was no cell yet */
    size_t row_count, sample_count, missing_count;
    bool zoneless;
} CsvTable;

/* It finds the table at the first row, whose cells are the names. */
typedef bool CsvReader(CsvTable *table);

bool csv_table_read(CsvRows *rows, const TraceOptions *options, SeriesSet *set, CsvReader *reader,
                    GError **error);

/* Takes the current row as the names. */
void csv_table_take_header(CsvTable *table);
void csv_table_rename(CsvTable *table, size_t index, const char *name);
/* Where the first row is no header: "column 1" and so on. */
void csv_table_number_columns(CsvTable *table);
/* In any case; NO_COLUMN if there is none. */
size_t csv_table_find(const CsvTable *table, const char *name);
/* Of the current row; empty past its end. */
const char *csv_table_cell(const CsvTable *table, size_t index);

bool csv_table_is_time(const char *text);
/* Checks the current row's width, and reads its time. */
bool csv_table_time(CsvTable *table, double *at_s);
/* Appends a sample, unless the value is missing. */
bool csv_table_value(CsvTable *table, size_t index, GArray *samples, double at_s);

/* Rate, count or counter, by the names of what is summed. */
bool csv_table_decide_values(CsvTable *table, const GPtrArray *names);
/* Reports bad input about the file as a whole, and is false. */
bool csv_table_fail(const CsvTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Refuses the column option, which is none of `names`. */
bool csv_table_fail_column(const CsvTable *table, const GPtrArray *names);
