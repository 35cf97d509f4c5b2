#include "sim/output/common/objects_text.h"

#include "sim/input/document/yaml_write.h"

#define REDACTED_ANNOTATION "hpasim/redacted"

static Value *own_map(const Value *parent, const char *key)
{
    const Value *map = value_get(parent, key);
    return value_kind(map) == VALUE_MAP ? value_copy(map) : value_new_map(value_origin(parent));
}

Value *object_marked_redacted(const Value *object)
{
    Value *marked = value_copy(object), *metadata = own_map(object, "metadata");
    Value *annotations = own_map(metadata, "annotations");
    value_put(annotations, REDACTED_ANNOTATION, value_new_string(value_origin(object), "true"));
    value_put(metadata, "annotations", annotations);
    value_put(marked, "metadata", metadata);
    return marked;
}

GString *objects_text(const Value *objects)
{
    bool redacted = false;
    for (size_t i = 0; i < value_count(objects); i++) {
        const Value *annotations = value_get(value_get(value_at(objects, i), "metadata"), "annotations");
        redacted = redacted || value_get(annotations, REDACTED_ANNOTATION);
    }
    GString *text = g_string_new(NULL);
    if (redacted) {
        g_autofree char *list = yaml_block(objects);
        g_string_printf(
            text,
            "# For simulation only: environment, commands and other possible secrets are left out.\n"
            "# It is a list so that kubectl refuses to apply it.\n%s",
            list);
    }
    for (size_t i = 0; !redacted && i < value_count(objects); i++) {
        g_autofree char *yaml = yaml_block(value_at(objects, i));
        g_string_append_printf(text, "---\n%s", yaml);
    }
    return text;
}
