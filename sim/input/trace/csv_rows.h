/* The rows of a CSV file, streamed. Blank lines, `#` comments and titles above the table are skipped. The
 * separator (a comma, semicolon or tab) comes from a `sep=` line, or else from the first row and the next. */
#pragma once

#include "sim/input/document/opened_files.h"
#include "sim/input/document/text_file.h"

typedef struct CsvRows CsvRows;

/* Stands at the first row, which has two cells or more. NULL on failure. */
CsvRows *csv_rows_open(const char *path, OpenedFiles *opened, GError **error);
/* The same for a stream of text_file_open, which it takes over. */
CsvRows *csv_rows_new(GInputStream *file, const char *path, GError **error);
void csv_rows_free(CsvRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvRows, csv_rows_free)

/* False at the end and on failure. */
bool csv_rows_next(CsvRows *rows, GError **error);

/* Of the current row: trimmed, valid UTF-8, and ended by NULL. */
const char *const *csv_rows_cells(const CsvRows *rows);
size_t csv_rows_count(const CsvRows *rows);
Origin csv_rows_origin(const CsvRows *rows);

char csv_rows_separator(const CsvRows *rows);
