/* Requests counted by the second, for files with a row for each. Rows may come in any order, and memory grows
 * with the time that they span, not with their number. */
#pragma once

#include "sim/input/trace/series.h"

typedef struct {
    GTree *pages; /* of consecutive seconds, by the first */
    double first_s, last_s;
    double total;
    size_t rows;
} RequestCounts;

RequestCounts request_counts_new(void);
void request_counts_clear(RequestCounts *counts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RequestCounts, request_counts_clear)

bool request_counts_add(RequestCounts *counts, double at_s, double requests, Origin origin, GError **error);

/* Adds the series `name`, with a sample for each second from the first row to the last. */
bool request_counts_finish(const RequestCounts *counts, const char *name, const TraceOptions *options,
                           SeriesSet *set, GError **error);
