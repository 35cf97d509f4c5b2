/* The fields that an API type has, for refusing what strict validation in the API server refuses: an unknown
 * field, or a value of the wrong type. Fields that bear on scaling are checked further where they are read.
 */
#pragma once

#include "sim/input/document/field.h"

typedef enum {
    SCHEMA_ANY, /* not looked into */
    SCHEMA_TEXT,
    SCHEMA_WHOLE,
    SCHEMA_FLAG,
    SCHEMA_TEXT_LIST,
    SCHEMA_TEXT_MAP,
    SCHEMA_OBJECT,
    SCHEMA_OBJECT_LIST,
} SchemaType;

/* A type is an array of these that ends with an empty one. */
typedef struct SchemaField {
    const char *key;
    SchemaType type;
    int since_minor; /* the first release that has it; 0: all */
    const struct SchemaField *fields;
} SchemaField;

// clang-format off
#define ANY(key) {key, SCHEMA_ANY, 0, NULL}
#define TEXT(key) {key, SCHEMA_TEXT, 0, NULL}
#define WHOLE(key) {key, SCHEMA_WHOLE, 0, NULL}
#define FLAG(key) {key, SCHEMA_FLAG, 0, NULL}
#define TEXTS(key) {key, SCHEMA_TEXT_LIST, 0, NULL}
#define TEXT_MAP(key) {key, SCHEMA_TEXT_MAP, 0, NULL}
#define OBJECT(key, fields) {key, SCHEMA_OBJECT, 0, fields}
#define OBJECTS(key, fields) {key, SCHEMA_OBJECT_LIST, 0, fields}
#define SINCE(minor, key) {key, SCHEMA_ANY, minor, NULL}
#define FIELDS(...) ((const SchemaField[]){__VA_ARGS__, {0}})
// clang-format on

extern const SchemaField SCHEMA_METADATA[], SCHEMA_SELECTOR[], SCHEMA_POD_TEMPLATE[];

void schema_check(const Field *map, const SchemaField *fields, int minor);

/* A whole object, whose `spec` has the given fields. Its `status` is not looked into. */
void schema_check_object(const Field *object, const SchemaField *spec_fields, int minor);
