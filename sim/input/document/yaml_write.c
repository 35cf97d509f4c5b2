#include "sim/input/document/yaml_write.h"

#include <yaml.h>

#include "sim/input/document/yaml_scalar.h"

static int append_bytes(void *text, unsigned char *bytes, size_t size)
{
    g_string_append_len(text, (const char *)bytes, (gssize)size);
    return 1;
}

static int add_scalar(yaml_document_t *document, const char *text, yaml_scalar_style_t style)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)valid, -1, style);
}

/* Text that would be read as something else, such as "10", "off" or a merge key, gets quotes. */
static int add_text(yaml_document_t *document, const char *text)
{
    g_autoptr(Value) unquoted = yaml_scalar_value(text, (Origin){0});
    const bool stays_text = value_kind(unquoted) == VALUE_STRING && !g_str_equal(text, "<<");
    return add_scalar(document, text, stays_text ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE);
}

static int add_value(yaml_document_t *document, const Value *value, bool flow)
{
    switch (value_kind(value)) {
    case VALUE_NULL:
        return add_scalar(document, "null", YAML_PLAIN_SCALAR_STYLE);
    case VALUE_BOOL:
        return add_scalar(document, value_bool(value) ? "true" : "false", YAML_PLAIN_SCALAR_STYLE);
    case VALUE_NUMBER: {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        return add_scalar(document, g_ascii_formatd(digits, sizeof digits, "%.15g", value_number(value)),
                          YAML_PLAIN_SCALAR_STYLE);
    }
    case VALUE_STRING:
        return add_text(document, value_string(value));
    case VALUE_LIST: {
        const int list = yaml_document_add_sequence(
            document, NULL, flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE);
        for (size_t i = 0; i < value_count(value); i++) {
            yaml_document_append_sequence_item(document, list, add_value(document, value_at(value, i), flow));
        }
        return list;
    }
    case VALUE_MAP: {
        const int map = yaml_document_add_mapping(document, NULL,
                                                  flow ? YAML_FLOW_MAPPING_STYLE : YAML_ANY_MAPPING_STYLE);
        for (size_t i = 0; i < value_count(value); i++) {
            const int key = add_text(document, value_key_at(value, i));
            yaml_document_append_mapping_pair(document, map, key,
                                              add_value(document, value_at(value, i), flow));
        }
        return map;
    }
    case VALUE_OPAQUE:
        break;
    }
    g_autofree char *described = value_describe(value);
    return add_text(document, described);
}

static GString *emit(const Value *value, bool flow)
{
    GString *text = g_string_new(NULL);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_value(&document, value, flow);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_bytes, text);
    yaml_emitter_set_width(&emitter, -1);
    const bool emitted = yaml_emitter_dump(&emitter, &document); /* it frees the document */
    g_assert(emitted);
    yaml_emitter_delete(&emitter);
    return text;
}

char *yaml_block(const Value *value)
{
    return g_string_free(emit(value, false), FALSE);
}

char *yaml_line(const Value *value)
{
    return g_strchomp(g_string_free(emit(value, true), FALSE));
}
