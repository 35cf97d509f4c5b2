/* How to read a trace, as the keys of curve.trace and the --load-* flags both say it. */
#pragma once

#include "sim/input/document/keys.h"
#include "sim/input/trace/trace.h"

/* Stored in TraceOptions. */
extern const KeySection TRACE_KEYS;

/* As typed; each may be NULL. */
typedef struct {
    const char *column, *values, *gaps, *dates, *scale, *from;
} TraceFlags;

/* A map of the keys that the flags stand for. */
Value *trace_flags_keys(const TraceFlags *flags);

/* `keys` is a map, or absent. The options point into it and at `path`. */
TraceOptions trace_options_read(const char *path, const Field *keys);
