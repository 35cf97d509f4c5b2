/* `vegeta encode --to csv` writes no header. Its columns are the start in nanoseconds, the status, the
 * latency, bytes out and in, the error, the body, the attack's name, a serial number, the method and the URL.
 */
#include <string.h>

#include "sim/input/trace/formats.h"
#include "sim/input/trace/request_counts.h"

enum {
    ERROR_COLUMN = 5,
    ATTACK_COLUMN = 7,
    URL_COLUMN = 10,
};

bool vegeta_csv_is(const CsvTable *table)
{
    g_autofree char *row = g_strjoinv(",", table->names);
    return table->width > ERROR_COLUMN &&
           g_regex_match_simple("^(\\d{19}|1[.,]\\d+E\\+18),(0|[1-5]\\d\\d)(,\\d+){3},\\D", row, G_REGEX_RAW,
                                0);
}

bool vegeta_csv_read(CsvTable *table)
{
    if (strchr(table->names[0], 'E')) {
        return csv_table_fail(table,
                              "a spreadsheet has rounded the times, as in %s; expected vegeta's own file",
                              table->names[0]);
    }
    const char *wanted = table->options->column;
    g_auto(RequestCounts) counts = request_counts_new();
    csv_table_number_columns(table);
    do {
        if (wanted && strcmp(csv_table_cell(table, ATTACK_COLUMN), wanted) != 0 &&
            !strstr(csv_table_cell(table, URL_COLUMN), wanted)) {
            continue;
        }
        double at_s;
        if (!csv_table_time(table, &at_s) ||
            !request_counts_add(&counts, at_s, 1, csv_rows_origin(table->rows), table->error)) {
            return false;
        }
    } while (csv_rows_next(table->rows, table->error));
    if (!*table->error && counts.rows == 0) {
        return csv_table_fail(table, "no request has \"%s\" as its attack's name or in its URL", wanted);
    }
    g_string_append(table->set->remarks, "; each of vegeta's rows is a request");
    return !*table->error && request_counts_finish(&counts, wanted ? wanted : SERIES_UNLABELLED,
                                                   table->options, table->set, table->error);
}
