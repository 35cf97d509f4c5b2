/* What the playground's page can ask. A request is a JSON object of numbers, each of which may be left out:
 * `subject`, `workload` and `engine` index lists of ours, `sliders` has those that were moved, and `at_s` is
 * a moment. Files are read afresh for each request. */
#pragma once

#include "sim/commands/commands.h"
#include "sim/input/document/json.h"

typedef json_t *(*AnswerFunc)(const Options *options, json_t *request, GError **error);

/* What can be played with: the user's files, if there are any, and the lessons; and the engine to start on.
 */
json_t *answer_subjects(const Options *options, json_t *request, GError **error);

/* A run: its verdict, stats and timeline, the sliders, and the YAML and the command that repeat it. */
json_t *answer_run(const Options *options, json_t *request, GError **error);

/* The arithmetic of the last sync before `at_s`. */
json_t *answer_moment(const Options *options, json_t *request, GError **error);
