/* What is not modelled, as every command tells it. `gaps` is an array of Unmodelled. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/output/formats/screen.h"
#include "sim/spec/gaps.h"

#define VERDICT_UNKNOWN "UNKNOWN"

json_t *json_of_gaps(const GArray *gaps);

/* Sentences, after a space if there is text before: the first gap, and how to accept it. Nothing without
 * gaps. */
void gaps_append_summary(GString *text, const GArray *gaps);

/* Lists them if there are more than the summary tells. */
void gaps_draw(Screen *screen, const GArray *gaps);

/* The whole answer of a study that cannot give one. */
void gaps_draw_no_answer(Screen *screen, const Spec *spec);
json_t *json_of_no_answer(const char *format, const Spec *spec);
