/* For exports with one value in each row, whose other cells say which series it belongs to. Series keep the
 * order of their first rows, and one that is not wanted is never read. */
#pragma once

#include "sim/input/trace/csv_table.h"

typedef struct {
    GHashTable *samples; /* by the series' name; the set owns them */
    GPtrArray *choices;  /* what the column option can pick */
} Found;

Found found_new(void);
void found_clear(Found *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

/* The samples of the series `name`; NULL if `choice` is not what is `wanted`, which is NULL for all. */
GArray *long_csv_find_series(CsvTable *table, Found *found, const char *name, const char *choice,
                             const char *wanted);

/* Adds the row's value in column `index`, unless `samples` is NULL. */
bool long_csv_read_sample(CsvTable *table, size_t index, GArray *samples);

/* After the last row: fails if reading did, or if the column option picked nothing. */
bool long_csv_check_picked(const CsvTable *table, const Found *found);
bool long_csv_decide_values(CsvTable *table, const Found *found);
bool long_csv_fail_to_sum(const CsvTable *table, const char *odd_column);
