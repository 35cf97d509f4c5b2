/* One request, from its first try to its end. Times are seconds since the start of the run. */
#pragma once

#include <stdint.h>

typedef enum {
    CALLER_WAITS,
    CALLER_BEFORE_RUN, /* it came before time 0: it shows in gauges, and in no count */
    CALLER_GONE,       /* it has timed out, and its work is done for nobody */
} Caller;

/* Multiples of the service's mean times, so a fixed time stays exact and a new setting reaches the line. */
typedef struct {
    float cpu, io;
} Work;

typedef struct {
    double arrived_s; /* its first try */
    double entered_s; /* this try, or its place in a line */
    Work work;
    uint32_t followers; /* in a line: further requests that this one stands for */
    uint16_t failures;
    uint16_t caller; /* a Caller */
} Request;
