/* Reading a document into a spec, with messages that name the place.
 *
 * A field is a value, present or not, with the path that led to it; it lives on the stack below its parent.
 * The first mistake is kept, as "file:line: path: what is wrong, what was expected", and later reads give
 * their fallbacks, so a reader runs straight through and checks once. Null counts as absent. */
#pragma once

#include "models/base/quantity.h"
#include "models/base/time.h"
#include "sim/input/document/value.h"

typedef struct Field {
    const Value *value;
    const struct Field *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
    GError **error; /* never NULL */
} Field;

/* `name` heads every path in a message, such as "HorizontalPodAutoscaler/web"; it may be NULL. */
Field field_root(const Value *value, const char *name, GError **error);

Field field_get(const Field *map, const char *key);
Field field_require(const Field *map, const char *key);
/* An empty map counts as an empty list, and the reverse, as Lua cannot tell them apart. */
size_t field_count(const Field *list);
size_t field_key_count(const Field *map);
Field field_at(const Field *list_or_map, size_t index);

bool field_present(const Field *field);
bool field_ok(const Field *field);
void field_fail(const Field *field, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Fails with "found VALUE, expected ...". */
void field_expected(const Field *field, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Where it is written; for an absent field, where its nearest parent is. */
Origin field_origin(const Field *field);

/* Refuses any key that is not in the NULL-terminated list, and suggests the nearest. */
void field_allow_keys(const Field *map, const char *const *keys);
#define FIELD_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool field_bool(const Field *field, bool fallback);
const char *field_string(const Field *field, const char *fallback);
const char *field_required_string(const Field *map, const char *key); /* "" after a mistake */
int64_t field_integer(const Field *field, int64_t fallback, int64_t least, int64_t most);
double field_number(const Field *field, double fallback, double least, double most);
int field_choice(const Field *field, int fallback, const char *const *choices); /* the index */
Quantity field_quantity(const Field *field, Quantity fallback);

/* Seconds, or text such as "250ms" or "1h30m". Never negative. */
double field_seconds(const Field *field, double fallback_s);
TimeMs field_duration(const Field *field, TimeMs fallback_ms, TimeMs least_ms, TimeMs most_ms);

/* A fraction, or text such as "0.1%". */
double field_share(const Field *field, double fallback, double most);
