#include "sim/input/document/yaml_text.h"

#include <math.h>
#include <string.h>
#include <yaml.h>

#include "sim/input/document/yaml_scalar.h"
#include "sim/spec/limits.h"

#define HELM_HINT "render it first: helm template CHART | hpasim run -"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

typedef struct {
    const Value *value;  /* NULL while it is still being read */
    size_t nodes, bytes; /* with its aliases expanded */
    int height;
} Anchor;

typedef struct {
    yaml_parser_t parser;
    const char *text, *file;
    bool has_lines, malformed;
    GHashTable *anchors;
    size_t nodes, bytes;  /* so far, with aliases expanded */
    size_t aliased_bytes; /* the part that aliases added */
    bool has_aliases;
    int depth, deepest;
    GError **error;
} Reader;

static void anchor_free(void *data)
{
    Anchor *anchor = data;
    value_unref(anchor->value);
    g_free(anchor);
}

static Origin origin_at(const Reader *reader, size_t line_index)
{
    return (Origin){reader->file, reader->has_lines ? (int)line_index + 1 : 0};
}

static size_t line_index_of(const char *text, const char *place)
{
    size_t index = 0;
    for (; text < place; text++) {
        index += *text == '\n';
    }
    return index;
}

/* Likely causes of a mistake in the syntax, by a sign on or before its line. */
static const struct {
    const char *sign, *advice;
} CAUSES[] = {
    {"{{", "if this is a Helm template, " HELM_HINT},
    {"\n\t", "a line is indented with tabs, expected spaces"},
    {"\xc2\xa0", "there is a no-break space, as from a web page, expected a plain one"},
    {"```", "remove the ``` lines of Markdown"},
};

static void fail_syntax(Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const size_t line = parser->error == YAML_READER_ERROR
                            ? line_index_of(reader->text, reader->text + parser->problem_offset)
                            : parser->problem_mark.line;
    g_autoptr(GString) message = g_string_new(parser->problem);
    if (parser->context && reader->has_lines) {
        g_string_append_printf(message, " (%s at line %zu)", parser->context, parser->context_mark.line + 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(CAUSES); i++) {
        const char *found = strstr(reader->text, CAUSES[i].sign);
        if (found && line_index_of(reader->text, found + 1) <= line) {
            g_string_append_printf(message, "; %s", CAUSES[i].advice);
            break;
        }
    }
    reader->malformed = true;
    origin_fail(reader->error, origin_at(reader, line), "not valid YAML: %s", message->str);
}

static bool next_event(Reader *reader, yaml_event_t *event)
{
    yaml_event_delete(event);
    if (!yaml_parser_parse(&reader->parser, event)) {
        fail_syntax(reader);
        return false;
    }
    return true;
}

static bool within_limits(Reader *reader, size_t nodes, int height, Origin origin)
{
    reader->nodes += nodes;
    reader->deepest = MAX(reader->deepest, reader->depth + height);
    if (reader->deepest > LIMIT_DEPTH) {
        origin_fail(reader->error, origin, "nested deeper than the limit of %d levels", LIMIT_DEPTH);
    } else if (reader->nodes > LIMIT_NODES_EXPANDED) {
        origin_fail(reader->error, origin, "%sthe file is over the limit of %d million values",
                    reader->has_aliases ? "with its aliases expanded " : "", LIMIT_NODES_EXPANDED / 1000000);
    } else if (reader->aliased_bytes > (size_t)LIMIT_ALIASED_MIB << 20) {
        origin_fail(reader->error, origin, "the text that aliases repeat is over the limit of %d MiB",
                    LIMIT_ALIASED_MIB);
    }
    return *reader->error == NULL;
}

static const Value *read_alias(Reader *reader, const char *name, Origin origin)
{
    const Anchor *anchor = g_hash_table_lookup(reader->anchors, name);
    if (!anchor || !anchor->value) {
        origin_fail(reader->error, origin,
                    "the alias *%s %s, expected a whole &%s earlier in the same document", name,
                    anchor ? "stands inside its own anchor" : "has no anchor", name);
        return NULL;
    }
    reader->has_aliases = true;
    reader->bytes += anchor->bytes;
    reader->aliased_bytes += anchor->bytes;
    return within_limits(reader, anchor->nodes, anchor->height, origin) ? value_ref(anchor->value) : NULL;
}

static const Value *read_scalar(Reader *reader, const yaml_event_t *event, Origin origin)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    const bool wants_number = !g_strcmp0(tag, YAML_INT_TAG) || !g_strcmp0(tag, YAML_FLOAT_TAG);
    const bool typed =
        tag ? wants_number || g_str_equal(tag, YAML_BOOL_TAG) || g_str_equal(tag, YAML_NULL_TAG)
            : event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    g_autoptr(Value) value = typed ? yaml_scalar_value(text, origin) : value_new_string(origin, text);
    if (!isfinite(value_number(value)) || (wants_number && value_kind(value) != VALUE_NUMBER)) {
        origin_fail(reader->error, origin, "found %.60s, expected a finite number", text);
        return NULL;
    }
    return g_steal_pointer(&value);
}

static const Value *read_node(Reader *reader, const yaml_event_t *event, Origin origin);

static const Value *read_list(Reader *reader, Origin origin)
{
    g_autoptr(Value) list = value_new_list(origin);
    g_auto(yaml_event_t) event = {0};
    while (next_event(reader, &event)) {
        if (event.type == YAML_SEQUENCE_END_EVENT) {
            return g_steal_pointer(&list);
        }
        const Value *item = read_node(reader, &event, origin_at(reader, event.start_mark.line));
        if (!item) {
            break;
        }
        value_append(list, item);
    }
    return NULL;
}

static char *read_key(Reader *reader, const yaml_event_t *event, Origin origin)
{
    if (event->type == YAML_MAPPING_START_EVENT && strstr(reader->text, "{{")) {
        origin_fail(reader->error, origin, "found {{ ... }}, so this is a Helm template; " HELM_HINT);
        return NULL;
    }
    g_autoptr(Value) key = (Value *)read_node(reader, event, origin);
    if (!key) {
        return NULL;
    }
    if (value_kind(key) == VALUE_LIST || value_kind(key) == VALUE_MAP) {
        origin_fail(reader->error, origin, "found a list or a map as a key, expected text");
        return NULL;
    }
    return value_string(key) ? g_strdup(value_string(key)) : value_describe(key);
}

/* Of several maps the first wins, so they are put in last to first. */
static bool merge(Reader *reader, Value *map, const Value *merged, Origin origin)
{
    const bool several = value_kind(merged) == VALUE_LIST;
    for (size_t i = several ? value_count(merged) : 1; i-- > 0;) {
        const Value *source = several ? value_at(merged, i) : merged;
        if (value_kind(source) != VALUE_MAP) {
            origin_fail(reader->error, origin, "<< cannot merge this, expected a map or a list of maps");
            return false;
        }
        for (size_t k = 0; k < value_count(source); k++) {
            value_put(map, value_key_at(source, k), value_ref(value_at(source, k)));
        }
    }
    return true;
}

static bool read_entry(Reader *reader, Value *map, yaml_event_t *event)
{
    const Origin key_origin = origin_at(reader, event->start_mark.line);
    const bool plain =
        event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    g_autofree char *key = read_key(reader, event, key_origin);
    if (!key || !next_event(reader, event)) {
        return false;
    }
    /* A value takes its key's line, which is the one that a message about the field should point to. */
    g_autoptr(Value) item = (Value *)read_node(reader, event, key_origin);
    if (!item) {
        return false;
    }
    if (plain && g_str_equal(key, "<<")) {
        return merge(reader, map, item, key_origin);
    }
    value_put(map, key, g_steal_pointer(&item));
    return true;
}

static const Value *read_map(Reader *reader, Origin origin)
{
    g_autoptr(Value) map = value_new_map(origin);
    g_auto(yaml_event_t) event = {0};
    while (next_event(reader, &event)) {
        if (event.type == YAML_MAPPING_END_EVENT) {
            return g_steal_pointer(&map);
        }
        if (!read_entry(reader, map, &event)) {
            break;
        }
    }
    return NULL;
}

static const Value *read_content(Reader *reader, const yaml_event_t *event, Origin origin)
{
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    if (!within_limits(reader, 1, scalar ? 0 : 1, origin)) {
        return NULL;
    }
    if (scalar) {
        reader->bytes += event->data.scalar.length;
        return read_scalar(reader, event, origin);
    }
    reader->depth++;
    const Value *value =
        event->type == YAML_MAPPING_START_EVENT ? read_map(reader, origin) : read_list(reader, origin);
    reader->depth--;
    return value;
}

static const Value *read_anchored(Reader *reader, const yaml_event_t *event, const char *name, Origin origin)
{
    const size_t nodes_before = reader->nodes, bytes_before = reader->bytes;
    const int deepest_before = reader->deepest;
    reader->deepest = reader->depth;
    g_hash_table_insert(reader->anchors, g_strdup(name), g_new0(Anchor, 1));
    const Value *value = read_content(reader, event, origin);
    Anchor *anchor = g_hash_table_lookup(reader->anchors, name);
    if (!anchor->value) { /* else the name was used again inside, and the latest wins */
        *anchor = (Anchor){value_ref(value), reader->nodes - nodes_before, reader->bytes - bytes_before,
                           reader->deepest - reader->depth};
    }
    reader->deepest = MAX(reader->deepest, deepest_before);
    return value;
}

static const Value *read_node(Reader *reader, const yaml_event_t *event, Origin origin)
{
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(reader, (const char *)event->data.alias.anchor, origin);
    }
    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT          ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT ? event->data.mapping_start.anchor
                                                                          : event->data.sequence_start.anchor;
    return anchor ? read_anchored(reader, event, (const char *)anchor, origin)
                  : read_content(reader, event, origin);
}

static Value *read_documents(Reader *reader)
{
    g_autoptr(Value) documents = value_new_list((Origin){reader->file, 0});
    g_auto(yaml_event_t) event = {0};
    while (next_event(reader, &event)) {
        if (event.type == YAML_STREAM_END_EVENT) {
            return g_steal_pointer(&documents);
        }
        if (event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        g_hash_table_remove_all(reader->anchors);
        if (!next_event(reader, &event)) {
            break;
        }
        g_autoptr(Value) document =
            (Value *)read_node(reader, &event, origin_at(reader, event.start_mark.line));
        if (!document) {
            break;
        }
        if (value_kind(document) != VALUE_NULL) {
            value_append(documents, g_steal_pointer(&document));
        }
    }
    return NULL;
}

static Value *parse(Reader *reader)
{
    g_assert(reader->error);
    if (!yaml_parser_initialize(&reader->parser)) {
        g_error("out of memory");
    }
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text, strlen(reader->text));
    reader->anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
    Value *documents = read_documents(reader);
    g_hash_table_unref(reader->anchors);
    yaml_parser_delete(&reader->parser);
    return documents;
}

Value *yaml_text_documents(const char *text, const char *file, bool *malformed, GError **error)
{
    Reader reader = {.text = text, .file = file, .has_lines = true, .error = error};
    Value *documents = parse(&reader);
    if (malformed) {
        *malformed = reader.malformed;
    }
    return documents;
}

const Value *yaml_text_option(const char *text, const char *option, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    Reader reader = {.text = valid, .file = option, .error = error};
    g_autoptr(Value) documents = parse(&reader);
    if (!documents) {
        return NULL;
    }
    const Origin origin = {option, 0};
    if (value_count(documents) > 1) {
        origin_fail(error, origin, "found several YAML documents, expected one value");
        return NULL;
    }
    return value_count(documents) ? value_ref(value_at(documents, 0)) : value_new_null(origin);
}
