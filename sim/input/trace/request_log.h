/* Access logs and JSON lines, among them vegeta's: a line for each request, in any order. */
#pragma once

#include "sim/input/trace/series.h"
#include "sim/input/trace/text_lines.h"

/* By the start of a file. */
bool request_log_is(const char *head);

bool request_log_read(TextLines *lines, const TraceOptions *options, SeriesSet *set, GError **error);
