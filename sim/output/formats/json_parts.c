#include "sim/output/formats/json_parts.h"

#include <math.h>

/* Enough for any number here, and few enough that 0.1 stays 0.1. */
#define PRECISION JSON_REAL_PRECISION(12)

json_t *json_number_or_null(double number)
{
    if (!isfinite(number)) {
        return json_null();
    }
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_text(const char *text)
{
    if (!text) {
        return json_null();
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void json_put(json_t *object, const char *key, json_t *value)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(object, valid, value);
}

json_t *json_document(const char *format)
{
    return json_pack("{ss ss}", "format", format, "version", HPASIM_VERSION);
}

json_t *json_sentences(const GPtrArray *list)
{
    json_t *array = json_array();
    for (size_t i = 0; i < list->len; i++) {
        json_array_append_new(array, json_text(list->pdata[i]));
    }
    return array;
}

json_t *json_of_value(const Value *value)
{
    switch (value_kind(value)) {
    case VALUE_NULL:
        return json_null();
    case VALUE_BOOL:
        return json_boolean(value_bool(value));
    case VALUE_NUMBER:
        return json_number_or_null(value_number(value));
    case VALUE_STRING:
        return json_text(value_string(value));
    case VALUE_LIST: {
        json_t *array = json_array();
        for (size_t i = 0; i < value_count(value); i++) {
            json_array_append_new(array, json_of_value(value_at(value, i)));
        }
        return array;
    }
    case VALUE_MAP: {
        json_t *object = json_object();
        for (size_t i = 0; i < value_count(value); i++) {
            json_put(object, value_key_at(value, i), json_of_value(value_at(value, i)));
        }
        return object;
    }
    case VALUE_OPAQUE:
        break;
    }
    g_autofree char *described = value_describe(value);
    return json_text(described);
}

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

static void append_with(GString *text, json_t *json, size_t flags)
{
    const int status = json_dump_callback(json, append_bytes, text, flags | PRECISION);
    g_assert(status == 0);
    json_decref(json);
}

void json_append(GString *text, json_t *json)
{
    append_with(text, json, JSON_INDENT(2));
    g_string_append_c(text, '\n');
}

void json_append_inline(GString *text, json_t *json)
{
    append_with(text, json, 0);
}
