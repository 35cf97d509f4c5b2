/* A trace from text that is written in the test. It goes through a file, so messages name "load.csv". */
#pragma once

#include "sim/input/trace/options.h"

#define MARCH_FIRST_AT_TEN 1709287200
#define NO_FLAGS ((TraceFlags){0})

/* NULL and an error on bad input. */
Trace *trace_try_text(const char *text, TraceFlags flags, GError **error);

/* Fails the test on bad input. */
Trace *trace_from_text(const char *text, TraceFlags flags);

/* Fails the test unless the text is refused, with `words` in the message. */
void expect_trace_refused(const char *text, TraceFlags flags, const char *words);

double rate_at(const Trace *trace, int64_t second);
