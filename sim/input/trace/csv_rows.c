#include "sim/input/trace/csv_rows.h"

#include <csv.h>
#include <string.h>

#include "sim/spec/limits.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    LONGEST_ROW_BYTES = 1 << 20,
    BLOCK_BYTES = 1 << 16,
    MOST_TITLES = 20,
    MOST_BYTES_ABOVE_TABLE = 4 * LONGEST_ROW_BYTES,
};

struct CsvRows {
    GInputStream *file;
    char block[BLOCK_BYTES];
    gssize at, size; /* within the block; `size` is -1 once a read has failed */
    const char *name;
    struct csv_parser parser;
    bool knows_separator, in_table;
    size_t bytes;
    int line, row_line;
    GString *text; /* of the line */
    bool peeked;   /* it is still to be parsed */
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
    origin_fail(error, (Origin){rows->name, 0},
                "found no table, expected a column of times and one of values, with a comma, semicolon or "
                "tab between them");
}

/* EOF at the end and on failure. */
static int peek_byte(CsvRows *rows, GError **error)
{
    if (rows->at == rows->size) {
        rows->at = 0;
        rows->size = text_file_read_block(rows->file, rows->block, BLOCK_BYTES, csv_rows_origin(rows), error);
    }
    return rows->at < rows->size ? (guchar)rows->block[rows->at] : EOF;
}

/* False at the end and on failure. */
static bool read_line(CsvRows *rows, GError **error)
{
    if (rows->peeked) {
        rows->peeked = false;
        return true;
    }
    g_string_truncate(rows->text, 0);
    int byte;
    while ((byte = peek_byte(rows, error)) > 0 && byte != '\n' && byte != '\r' &&
           rows->text->len <= LONGEST_ROW_BYTES) {
        g_string_append_c(rows->text, rows->block[rows->at++]);
    }
    rows->at += byte != EOF;
    if (byte == '\r' && peek_byte(rows, error) == '\n') {
        rows->at++;
    }
    if (rows->size < 0) {
        return false;
    }
    rows->line++;
    rows->bytes += rows->text->len + 1;
    g_string_append_len(rows->text, "", byte == '\0'); /* for the check to find */
    if (!rows->in_table && rows->bytes > MOST_BYTES_ABOVE_TABLE) {
        fail_without_table(rows, error);
        return false;
    }
    return text_file_check(rows->text, (Origin){rows->name, rows->line}, error) &&
           text_file_check_size(rows->bytes, LIMIT_CSV_MIB, (Origin){rows->name, 0}, error) &&
           (byte != EOF || rows->text->len > 0);
}

/* A semicolon or a tab outside quotes wins, since commas also stand in names and numbers. */
static unsigned char separator_of(const char *line)
{
    unsigned char found = ',';
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (!quoted && (*line == ';' || (*line == '\t' && found == ',' && line[1]))) {
            found = (unsigned char)*line;
        }
    }
    return found;
}

/* Deals with a line that is no part of the table, or prepares the parser for one that is. */
static bool skips_line(CsvRows *rows)
{
    const char *line = rows->text->str;
    if (rows->knows_separator) {
        return *line == '#';
    }
    if (g_str_has_prefix(line, "sep=") && line[4]) {
        csv_set_delim(&rows->parser, (unsigned char)line[4]);
        rows->knows_separator = true;
        return true;
    }
    csv_set_delim(&rows->parser, separator_of(line));
    return *line == '#';
}

bool csv_rows_next(CsvRows *rows, GError **error)
{
    g_autoptr(GError) failure = NULL;
    size_t row_bytes = 0;
    while (row_bytes <= LONGEST_ROW_BYTES && read_line(rows, &failure)) {
        if (row_bytes == 0) {
            if (skips_line(rows) || rows->text->str[strspn(rows->text->str, " \t")] == '\0') {
                continue;
            }
            g_ptr_array_set_size(rows->cells, 0);
            rows->filled = 0;
            rows->row_ended = false;
            rows->row_line = rows->line;
        }
        g_string_append_c(rows->text, '\n');
        row_bytes += rows->text->len;
        csv_parse(&rows->parser, rows->text->str, rows->text->len, add_cell, end_row, rows);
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
        const char *line = rows->text->str;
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
    rows->file = file;
    rows->name = g_intern_string(path);
    rows->text = g_string_new(NULL);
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
    g_object_unref(rows->file);
    csv_free(&rows->parser);
    g_string_free(rows->text, TRUE);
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
    return (Origin){rows->name, rows->row_line};
}

char csv_rows_separator(const CsvRows *rows)
{
    return (char)csv_get_delim((struct csv_parser *)&rows->parser);
}
