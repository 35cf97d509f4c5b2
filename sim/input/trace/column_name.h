/* What the name of a column says about it. Names are compared word by word, in any case. */
#pragma once

#include "sim/input/trace/trace.h"

typedef struct {
    bool is_time;
    double time_unit_s; /* of plain numbers in it, were they times: its first unit, or 0 */
    TraceValues values;
    double rate_unit_s;
    bool says_unit;       /* of its rate: "rps" and "per minute" do, and "rate" does not */
    double hinted_unit_s; /* of a unit at its end that may or may not be the rate's, as in "requests_min"; or
                             0 */
    bool is_whole;        /* it names a count, and no estimate of one such as increase() */
    double factor;        /* 1000 if the values are in thousands */
    bool is_load;         /* it names the load and nothing else: "rps", but not "search_rps" */
    bool is_other;        /* it names something else: "error_rate", "replicas" */
} ColumnName;

ColumnName column_name_read(const char *name);

/* The length of a unit of time in lower case, such as "min"; 0 for any other word or NULL. */
double column_name_unit_s(const char *word);
