/* The parts from which results in JSON are made. Each returns a new reference. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/study/figures.h"

json_t *json_figure(double number);  /* null unless it is finite */
json_t *json_text(const char *text); /* null for NULL */
json_t *json_sentences(const GPtrArray *list);
json_t *json_of_value(const Value *value);
json_t *json_of_findings(const GPtrArray *findings);
json_t *json_of_difference(Difference difference);

/* An object with the fields that lead every result. */
json_t *json_heading(const char *format, const Result *result);

/* Takes over the reference to `value`. */
void json_put(json_t *object, const char *key, json_t *value);

/* Each figure's mean under its name, and the rest under "spread". */
void json_put_spreads(json_t *object, const Spread of[FIGURE_KINDS]);

/* Appends it without a line break, and takes over the reference to it. */
void json_append_inline(GString *text, json_t *json);
