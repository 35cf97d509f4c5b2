/* What the JSON of several commands has in common. The names of fields are part of the public interface. */
#pragma once

#include "sim/output/formats/json_parts.h"
#include "sim/study/candidate.h"

/* A document with what it takes to make a run again, beside its inputs. */
json_t *json_heading(const char *format, const Spec *spec, TrafficEngine engine, uint64_t seed);

json_t *json_of_findings(const GPtrArray *findings);
json_t *json_of_candidate(const Candidate *candidate);
json_t *json_of_difference(Difference difference);

/* Each stat's mean under its name, and the rest under "spread". */
void json_put_spreads(json_t *object, const Spread of[STAT_KINDS]);

/* Its name, workload, limit and value. */
json_t *json_of_bound(const Expectation *bound);
