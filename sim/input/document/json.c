#include "sim/input/document/json.h"

#include <string.h>

#include "sim/spec/limits.h"

bool json_check_limits(const char *text, size_t length, size_t most_nodes, Origin origin, GError **error)
{
    size_t nodes = 0;
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < length && depth <= LIMIT_DEPTH && nodes <= most_nodes; i++) {
        const bool opens = text[i] == '[' || text[i] == '{', closes = text[i] == ']' || text[i] == '}';
        quoted ^= text[i] == '"';
        if (quoted) {
            i += text[i] == '\\';
        } else {
            nodes += opens || text[i] == ',';
            depth += opens - (closes && depth > 0);
        }
    }
    if (depth > LIMIT_DEPTH) {
        origin_fail(error, origin, "nested deeper than the limit of %d levels", LIMIT_DEPTH);
    } else if (nodes > most_nodes) {
        origin_fail(error, origin, "the JSON is over the limit of %zu million values", most_nodes / 1000000);
    }
    return depth <= LIMIT_DEPTH && nodes <= most_nodes;
}

void json_fail(const json_error_t *problem, Origin before, GError **error)
{
    /* Mostly Jansson gives no reason when an allocation fails. */
    if (!*problem->text || json_error_code(problem) == json_error_out_of_memory) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s: there is not enough memory to read it",
                    before.file);
    } else {
        origin_fail(error, (Origin){before.file, before.line + problem->line}, "not valid JSON: %s",
                    problem->text);
    }
}

Value *json_to_value(const json_t *json, Origin origin)
{
    if (json_is_object(json)) {
        Value *map = value_new_map(origin);
        const char *key;
        json_t *item;
        json_object_foreach((json_t *)json, key, item)
        {
            value_put(map, key, json_to_value(item, origin));
        }
        return map;
    }
    if (json_is_array(json)) {
        Value *list = value_new_list(origin);
        for (size_t i = 0; i < json_array_size(json); i++) {
            value_append(list, json_to_value(json_array_get(json, i), origin));
        }
        return list;
    }
    if (json_is_string(json)) {
        return value_new_string(origin, json_string_value(json));
    }
    if (json_is_number(json)) {
        return value_new_number(origin, json_number_value(json));
    }
    return json_is_boolean(json) ? value_new_bool(origin, json_is_true(json)) : value_new_null(origin);
}

Value *json_parse_documents(const char *text, const char *file, GError **error)
{
    if (!json_check_limits(text, strlen(text), LIMIT_JSON_NODES, (Origin){file, 0}, error)) {
        return NULL;
    }
    g_autoptr(Value) documents = value_new_list((Origin){file, 0});
    int lines_before = 0;
    while (text[strspn(text, " \t\r\n")] != '\0') {
        json_error_t problem;
        g_autoptr(json_t) json = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
        if (!json) {
            json_fail(&problem, (Origin){file, lines_before}, error);
            return NULL;
        }
        value_append(documents, json_to_value(json, (Origin){file, 0}));
        for (const char *end = text + problem.position; text < end; text++) {
            lines_before += *text == '\n';
        }
    }
    return g_steal_pointer(&documents);
}
