#include "sim/input/trace/csv_rows.h"

#include <csv.h>
#include <string.h>

#include "sim/input/trace/text_lines.h"
#include "sim/spec/limits.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    LONGEST_ROW_BYTES = TEXT_LINES_LONGEST_BYTES,
    MOST_TITLES = 20,
    MOST_BYTES_ABOVE_TABLE = 4 * LONGEST_ROW_BYTES,
};

struct CsvRows {
    TextLines *lines;
    struct csv_parser parser;
    bool knows_separator, in_table;
    int row_line;
    bool peeked; /* the current line is still to be parsed */
    GPtrArray *cells;
    size_t filled; /* cells that are not empty */
    bool row_ended;
};

static void add_cell(void *bytes, size_t length, void *data)
{
    CsvRows *rows = data;
    char *cell = g_utf8_make_valid(length > 0 ? bytes : "", (gssize)length);
    for (char *space = cell; (space = strstr(space, NO_BREAK_SPACE));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 1));
    }
    rows->filled += *g_strstrip(cell) != '\0';
    g_ptr_array_add(rows->cells, cell);
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    ((CsvRows *)data)->row_ended = true;
}

static void fail_without_table(const CsvRows *rows, GError **error)
{
    origin_fail(error, (Origin){rows->lines->origin.file, 0},
                "found no table, expected a column of times and one of values, with a comma, semicolon or "
                "tab between them");
}

/* False at the end and on failure. */
static bool read_line(CsvRows *rows, GError **error)
{
    if (rows->peeked) {
        rows->peeked = false;
        return true;
    }
    if (!text_lines_next(rows->lines, error)) {
        return false;
    }
    if (!rows->in_table && rows->lines->bytes > MOST_BYTES_ABOVE_TABLE) {
        fail_without_table(rows, error);
        return false;
    }
    return true;
}

/* Outside quotes, and up to the end of the line. A tab that ends it parts nothing. */
static bool line_has(const char *line, char separator)
{
    for (bool quoted = false; !strchr("\r\n", *line); line++) {
        quoted ^= *line == '"';
        if (!quoted && *line == separator && (separator != '\t' || !strchr("\r\n", line[1]))) {
            return true;
        }
    }
    return false;
}

/* The first line of the text that is neither blank nor a comment. */
static const char *first_row(const char *text)
{
    while (*(text += strspn(text, " \r\n")) == '#') {
        text += strcspn(text, "\r\n");
    }
    return text;
}

/* Commas also stand in numbers, so they come last. Any of them may stand in a name, so one that the next row
 * has too goes first. */
static unsigned char separator_of(const TextLines *lines)
{
    g_autofree char *ahead = text_lines_ahead(lines);
    const char *next = first_row(ahead);
    for (int alone = 0; alone <= 1; alone++) {
        for (const char *separator = ";\t,"; *separator; separator++) {
            if (line_has(lines->text->str, *separator) && (alone || line_has(next, *separator))) {
                return (unsigned char)*separator;
            }
        }
    }
    return ',';
}

/* Deals with a line that is no part of the table, or prepares the parser for one that is. */
static bool skips_line(CsvRows *rows)
{
    const char *line = rows->lines->text->str;
    if (rows->knows_separator) {
        return *line == '#';
    }
    if (g_str_has_prefix(line, "sep=") && line[4]) {
        csv_set_delim(&rows->parser, (unsigned char)line[4]);
        rows->knows_separator = true;
        return true;
    }
    if (*line != '#' && line[strspn(line, " \t")]) {
        csv_set_delim(&rows->parser, separator_of(rows->lines));
    }
    return *line == '#';
}

bool csv_rows_next(CsvRows *rows, GError **error)
{
    g_autoptr(GError) failure = NULL;
    size_t row_bytes = 0;
    while (row_bytes <= LONGEST_ROW_BYTES && read_line(rows, &failure)) {
        if (row_bytes == 0) {
            if (skips_line(rows) || rows->lines->text->str[strspn(rows->lines->text->str, " \t")] == '\0') {
                continue;
            }
            g_ptr_array_set_size(rows->cells, 0);
            rows->filled = 0;
            rows->row_ended = false;
            rows->row_line = rows->lines->origin.line;
        }
        g_string_append_c(rows->lines->text, '\n');
        row_bytes += rows->lines->text->len;
        csv_parse(&rows->parser, rows->lines->text->str, rows->lines->text->len, add_cell, end_row, rows);
        if (rows->row_ended && row_bytes <= LONGEST_ROW_BYTES) {
            if (rows->filled > 0) {
                g_ptr_array_add(rows->cells, NULL);
                return true;
            }
            row_bytes = 0;
        }
    }
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    } else if (row_bytes > 0) {
        origin_fail(error, csv_rows_origin(rows), "%s",
                    rows->row_ended ? "the row is over the limit of 1 MiB" : "a quote is never closed");
    }
    return false;
}

/* Whether a blank line follows, and then a row in which no cell begins with a digit, as a time would. Without
 * the blank line it may as well be a row of units under the header. */
static bool header_follows(CsvRows *rows, GError **error)
{
    for (bool apart = false; read_line(rows, error); apart = true) {
        const char *line = rows->lines->text->str;
        if (*line != '#' && line[strspn(line, " \t,;\"")] != '\0') {
            rows->peeked = true;
            return apart && strpbrk(line, ",;\t") &&
                   !g_regex_match_simple("(^|[,;\\t])[ \"+-]*[0-9]", line, G_REGEX_RAW, 0);
        }
    }
    return false;
}

CsvRows *csv_rows_open(const char *path, OpenedFiles *opened, GError **error)
{
    GInputStream *file = text_file_open(path, LIMIT_CSV_MIB, opened, error);
    return file ? csv_rows_new(file, path, error) : NULL;
}

CsvRows *csv_rows_new(GInputStream *file, const char *path, GError **error)
{
    g_autoptr(CsvRows) rows = g_new0(CsvRows, 1);
    rows->lines = text_lines_new(file, path);
    rows->cells = g_ptr_array_new_with_free_func(g_free);
    csv_init(&rows->parser, 0);
    g_autoptr(GError) failure = NULL;
    for (int titles = 0; titles <= MOST_TITLES && csv_rows_next(rows, &failure); titles++) {
        const bool is_data = g_ascii_isdigit(*csv_rows_cells(rows)[0]);
        const bool is_title =
            (rows->filled < 2 && *csv_rows_cells(rows)[0]) || (!is_data && header_follows(rows, &failure));
        if (failure) {
            break;
        }
        if (!is_title) {
            rows->knows_separator = rows->in_table = true;
            return g_steal_pointer(&rows);
        }
    }
    if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    } else {
        fail_without_table(rows, error);
    }
    return NULL;
}

void csv_rows_free(CsvRows *rows)
{
    text_lines_free(rows->lines);
    csv_free(&rows->parser);
    g_ptr_array_unref(rows->cells);
    g_free(rows);
}

const char *const *csv_rows_cells(const CsvRows *rows)
{
    return (const char *const *)rows->cells->pdata;
}

size_t csv_rows_count(const CsvRows *rows)
{
    return rows->cells->len - 1;
}

Origin csv_rows_origin(const CsvRows *rows)
{
    return (Origin){rows->lines->origin.file, rows->row_line};
}

char csv_rows_separator(const CsvRows *rows)
{
    return (char)csv_get_delim((struct csv_parser *)&rows->parser);
}
