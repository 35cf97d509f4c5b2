/* One request, from its first try to its end. Times are seconds since the start of the run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CALLER_WAITS,
    CALLER_UNCOUNTED, /* it came during a warm-up: it shows in gauges, and is counted only if it fails */
    CALLER_GONE,      /* it has timed out, and its work is done for nobody */
} Caller;

/* Multiples of the service's mean times, so a fixed time stays exact and a new setting reaches a queue. */
typedef struct {
    float cpu, io;
} Work;

typedef struct Call Call;
typedef struct Frame Frame;

typedef struct {
    union {
        double arrived_s; /* its first try */
        Call *call;       /* if `is_call`: its callee sees each try as a request of its own */
    };
    double sent_s; /* this try */
    union {
        Work work;
        Frame *frame; /* while it makes its calls */
    };
    uint32_t
        count; /* of alike requests that travel or wait as one; all but the first draw their work later */
    uint8_t failures;
    uint8_t caller; /* a Caller */
    uint8_t stage;  /* for the server that has begun it */
    bool is_call;
} Request;
