#include "sim/input/trace/json_trace.h"

bool json_trace_fail(const JsonTrace *trace, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    origin_fail(trace->error, trace->origin, "%s", message);
    return false;
}
