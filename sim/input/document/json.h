/* JSON text, held to the limits before it is parsed, and JSON as values. Jansson keeps no line numbers, so
 * messages about such values name the file and the path. */
#pragma once

#include <jansson.h>

#include "sim/input/document/value.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Refuses text that is nested too deep or has more than `most_nodes`, a number of millions. It builds
 * nothing, whereas Jansson takes up to 80 times the text's size. */
bool json_check_limits(const char *text, size_t length, size_t most_nodes, Origin origin, GError **error);

/* Reports why Jansson refused the text that follows the line of `before`. */
void json_fail(const json_error_t *problem, Origin before, GError **error);

/* Every value gets `origin`. NULL gives a null value. */
Value *json_to_value(const json_t *json, Origin origin);

/* A list of the documents in `text`, which may stand back to back. `file` must be interned. */
Value *json_parse_documents(const char *text, const char *file, GError **error);
