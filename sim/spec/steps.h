/* An autoscaler's decision as a list of sentences, each under a label. A step words numbers that the model
 * has reported, and works nothing out again. */
#pragma once

#include "sim/spec/format.h"

typedef struct {
    const char *label; /* a literal of up to nine letters, such as "ratio"; part of the public interface */
    char *text;
} DecisionStep;

GArray *steps_new(void); /* of DecisionStep */
void steps_add(GArray *steps, const char *label, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The first and the last step of a decision on replicas. */
void steps_add_replicas(GArray *steps, int32_t replicas, int32_t ready);
void steps_add_result(GArray *steps, int32_t before, int32_t after);

/* A moment of the run, rounded up, so that `--at` with it shows what happened then. */
ShortText steps_time(TimeMs at_ms);
