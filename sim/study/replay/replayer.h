/* Feeds the recording of an autoscaler other than the HPA to the code that a run uses, a step at a time. */
#pragma once

#include "sim/input/document/field.h"
#include "sim/input/document/json.h"
#include "sim/input/measured/json_lines.h"
#include "sim/spec/spec.h"

/* Mistakes go to the fields. */
typedef struct {
    const char *format;
    void *(*open)(const Field *header);
    /* An object shaped like the line's `observed`, which it never reads. NULL only after a mistake. */
    json_t *(*step)(void *state, const Field *line);
    void (*close)(void *state); /* takes what `open` gave, also after a mistake, unless that is NULL */
} Replayer;

extern const Replayer KEDA_REPLAYER, KNATIVE_REPLAYER, VPA_REPLAYER;

/* The header's `manifest` and one more object, read as `run` reads them. NULL after a mistake. */
Spec *replayer_read_spec(const Field *header, const json_t *other);

/* NULL if the header is of none. */
const Replayer *replayer_for(const Value *header);

/* Appends a line to `answers` for each step that follows the header, and a sentence to `differences` for each
 * whose `observed` says otherwise in a field that the answer has. `compared` counts the steps with one. */
bool replayer_run(const Replayer *replayer, const Value *header, JsonLines *steps, GString *answers,
                  GPtrArray *differences, size_t *compared, GError **error);
