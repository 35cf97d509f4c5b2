#include "sim/input/trace/long_csv.h"

#include <string.h>

Found found_new(void)
{
    return (Found){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_ptr_array_new_with_free_func(g_free)};
}

void found_clear(Found *found)
{
    g_hash_table_unref(found->samples);
    g_ptr_array_unref(found->choices);
}

GArray *long_csv_find_series(CsvTable *table, Found *found, const char *name, const char *choice,
                             const char *wanted)
{
    void *samples = NULL;
    if (!g_hash_table_lookup_extended(found->samples, name, NULL, &samples)) {
        samples = !wanted || strcmp(choice, wanted) == 0 ? series_set_add(table->set, name) : NULL;
        g_hash_table_insert(found->samples, g_strdup(name), samples);
        if (!g_ptr_array_find_with_equal_func(found->choices, choice, g_str_equal, NULL)) {
            g_ptr_array_add(found->choices, g_strdup(choice));
        }
    }
    return samples;
}

bool long_csv_read_sample(CsvTable *table, size_t index, GArray *samples)
{
    double at_s;
    return !samples || (csv_table_time(table, &at_s) && csv_table_value(table, index, samples, at_s));
}

bool long_csv_check_picked(const CsvTable *table, const Found *found)
{
    return !*table->error && (!table->options->column || table->set->series->len > 0 ||
                              csv_table_fail_column(table, found->choices));
}

bool long_csv_decide_values(CsvTable *table, const Found *found)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    g_ptr_array_add(picked, (char *)table->options->column);
    return csv_table_decide_values(table, table->options->column ? picked : found->choices);
}

bool long_csv_fail_to_sum(const CsvTable *table, const char *odd_column)
{
    return csv_table_fail(
        table, "cannot tell which series is the load, and \"%s\" does not belong in a sum; pick one with %s",
        odd_column, table->options->column_option);
}
