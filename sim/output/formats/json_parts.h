/* The parts from which results in JSON are made. A value that does not exist is null, a whole number has no
 * decimal point, and any text is made valid UTF-8. Each json_t that is returned is a new reference, and each
 * that is given as a value is taken over. */
#pragma once

#include "sim/input/document/json.h"

json_t *json_number_or_null(double number);
json_t *json_count(uint64_t count);
json_t *json_text(const char *text); /* null for NULL */
json_t *json_sentences(const GPtrArray *list);
json_t *json_of_value(const Value *value);

/* An object that names its format, such as "hpasim-result/1", and the program's version. */
json_t *json_document(const char *format);

void json_put(json_t *object, const char *key, json_t *value);

/* Indented and with a newline; or on one line, without. */
void json_append(GString *text, json_t *json);
void json_append_inline(GString *text, json_t *json);
