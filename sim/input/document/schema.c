#include "sim/input/document/schema.h"

#include "sim/input/document/suggest.h"

static void fail_unknown(const Field *field, const SchemaField *fields)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (; fields->key; fields++) {
        g_ptr_array_add(keys, (char *)fields->key);
    }
    g_ptr_array_add(keys, NULL);
    g_autofree char *hint = suggest_text(field->key, (const char *const *)keys->pdata);
    field_fail(field, "unknown field, %s", hint);
}

static void check_items(const Field *field, const SchemaField *row, int minor)
{
    const size_t count = row->type == SCHEMA_TEXT_MAP ? field_key_count(field) : field_count(field);
    for (size_t i = 0; i < count; i++) {
        const Field item = field_at(field, i);
        if (row->fields) {
            schema_check(&item, row->fields, minor);
        } else {
            field_string(&item, NULL);
        }
    }
}

static void check_value(const Field *field, const SchemaField *row, int minor)
{
    switch (row->type) {
    case SCHEMA_ANY:
        break;
    case SCHEMA_TEXT:
        field_string(field, NULL);
        break;
    case SCHEMA_WHOLE:
        field_integer(field, 0, INT64_MIN, INT64_MAX);
        break;
    case SCHEMA_FLAG:
        field_bool(field, false);
        break;
    case SCHEMA_OBJECT:
        schema_check(field, row->fields, minor);
        break;
    case SCHEMA_TEXT_LIST:
    case SCHEMA_TEXT_MAP:
    case SCHEMA_OBJECT_LIST:
        check_items(field, row, minor);
        break;
    }
}

void schema_check(const Field *map, const SchemaField *fields, int minor)
{
    for (size_t i = 0; i < field_key_count(map); i++) {
        const Field field = field_at(map, i);
        const SchemaField *row = fields;
        while (row->key && !g_str_equal(row->key, field.key)) {
            row++;
        }
        if (!row->key) {
            fail_unknown(&field, fields);
        } else if (minor < row->since_minor) {
            field_fail(&field, "Kubernetes 1.%d has no such field, expected --kubernetes 1.%d or later",
                       minor, row->since_minor);
        } else {
            check_value(&field, row, minor);
        }
    }
}

void schema_check_object(const Field *object, const SchemaField *spec_fields, int minor)
{
    schema_check(object,
                 FIELDS(TEXT("apiVersion"), TEXT("kind"), OBJECT("metadata", SCHEMA_METADATA),
                        OBJECT("spec", spec_fields), ANY("status")),
                 minor);
}
