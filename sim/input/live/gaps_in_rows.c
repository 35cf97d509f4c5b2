#include "sim/input/live/gaps_in_rows.h"

#include <math.h>

#include "sim/spec/format.h"

size_t rows_with_values(const double *values, size_t count)
{
    size_t found = 0;
    for (size_t row = 0; row < count; row++) {
        found += isnan(values[row]) ? 0 : 1;
    }
    return found;
}

void rows_widen_gaps(double *values, size_t count, size_t reach)
{
    g_autofree double *before = g_memdup2(values, count * sizeof *values);
    for (size_t row = 0; row < count; row++) {
        for (size_t near = row - MIN(row, reach); isnan(before[row]) && near < MIN(count, row + reach + 1);
             near++) {
            values[near] = NAN;
        }
    }
}

char *rows_time_text(const Observed *observed, size_t row)
{
    g_autoptr(GDateTime) time =
        g_date_time_new_from_unix_utc(observed->starts_at_unix_s + (int64_t)((double)row * observed->step_s));
    return g_date_time_format(time, "%Y-%m-%d %H:%M UTC");
}

void rows_note_gaps(const Observed *observed, ObservedKind kind, GPtrArray *notes)
{
    const double *values = observed->series[kind];
    size_t gaps = 0, missing = 0, length = 0, longest = 0, longest_from = 0;
    for (size_t row = 0; row < observed->count; row++) {
        length = isnan(values[row]) ? length + 1 : 0;
        gaps += length == 1;
        missing += length > 0;
        if (length > longest) {
            longest = length;
            longest_from = row + 1 - length;
        }
    }
    if (gaps > 0) {
        g_autofree char *from = rows_time_text(observed, longest_from);
        sentences_add(notes, "%s is missing for %s in %s; the longest is %s from %s.", observed_name(kind),
                      format_duration((double)missing * observed->step_s).text,
                      format_count((double)gaps, "gap").text,
                      format_duration((double)longest * observed->step_s).text, from);
    }
}
