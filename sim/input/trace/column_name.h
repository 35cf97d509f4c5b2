/* What the name of a column says about it. Names are compared word by word, in any case. */
#pragma once

#include "sim/input/trace/trace.h"

typedef struct {
    bool is_time;
    double time_unit_s; /* of plain numbers in it */
    TraceValues values;
    double rate_unit_s;
    double factor; /* 1000 if the values are in thousands */
    bool is_load;  /* it names the load and nothing else: "rps", but not "search_rps" */
    bool is_other; /* it names something else: "error_rate", "replicas" */
} ColumnName;

ColumnName column_name_read(const char *name);

/* The length of a unit of time in lower case, such as "min"; 0 for any other word or NULL. */
double column_name_unit_s(const char *word);
