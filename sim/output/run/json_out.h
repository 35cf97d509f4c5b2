/* Results as JSON. A figure that does not exist is null, and a whole number has no decimal point. The names
 * of fields are part of the public interface. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/study/compare.h"

json_t *json_of_result(const Result *result);
json_t *json_of_check(const Spec *spec, const GPtrArray *findings);
json_t *json_of_candidate(const Candidate *candidate);
json_t *json_of_comparison(const Comparison *comparison);

/* Appends a document and a newline, and takes over the reference to it. */
void json_append(GString *text, json_t *json);

/* Appends a line for each event. `candidate` names their source where there are several, else it is NULL. */
void json_append_events(GString *text, const Result *result, const char *candidate);
