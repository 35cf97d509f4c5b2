/* A parsed document, whether it came from YAML, JSON, Lua or the command line.
 *
 * Values are reference-counted trees that remember where they were written. Once built they never change, so
 * threads and aliases may share them; a setting makes a new tree that shares what it did not touch. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/spec/error.h"

typedef enum {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_NUMBER,
    VALUE_STRING,
    VALUE_LIST,
    VALUE_MAP,
    VALUE_OPAQUE, /* what only a script can write: a curve, a distribution, a function */
} ValueKind;

typedef struct {
    const char *file; /* interned; or the option, such as "--set" */
    int line;         /* 0: unknown */
} Origin;

/* "file:line", for the caller to free. */
char *origin_text(Origin origin);

/* Reports bad input as "file:line: message". */
void origin_fail(GError **error, Origin origin, const char *format, ...) G_GNUC_PRINTF(3, 4);

typedef struct {
    const char *name; /* for messages: "a curve" */
    GDestroyNotify release;
    void (*digest)(const void *data, GChecksum *sum);
} OpaqueType;

typedef struct Value Value;

Value *value_new_null(Origin origin);
Value *value_new_bool(Origin origin, bool truth);
Value *value_new_number(Origin origin, double number);
Value *value_new_string(Origin origin, const char *text);
Value *value_new_list(Origin origin);
Value *value_new_map(Origin origin);
Value *value_new_opaque(Origin origin, const OpaqueType *type, void *data);

/* For building. All take over the reference to `item`; a key that is there already is replaced. */
void value_append(Value *list, const Value *item);
void value_put(Value *map, const char *key, const Value *item);

/* A new list or map with the same items. */
Value *value_copy(const Value *value);

const Value *value_ref(const Value *value);
void value_unref(const Value *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Value, value_unref)

/* Readers take NULL for "absent", and give NULL, 0 or false for a value of another kind. */
ValueKind value_kind(const Value *value);
Origin value_origin(const Value *value);
bool value_bool(const Value *value);
double value_number(const Value *value);
const char *value_string(const Value *value);
const void *value_opaque(const Value *value, const OpaqueType *type);
size_t value_count(const Value *value);
const Value *value_at(const Value *value, size_t index); /* of a list, or of a map in written order */
const char *value_key_at(const Value *map, size_t index);
const Value *value_get(const Value *map, const char *key);

/* Whether they say the same, wherever they are written and in whatever order their keys stand. A key whose
 * value is null counts as absent. What only a script can write equals only itself. */
bool value_equal(const Value *a, const Value *b);

/* The same for equal values. */
uint64_t value_hash(const Value *value);

/* Adds all that it says, curves and functions too, with keys in written order. Not where it is written. */
void value_digest(const Value *value, GChecksum *sum);

/* What was found, for a message: 3, "fast", a list, a curve. For the caller to free. */
char *value_describe(const Value *value);
