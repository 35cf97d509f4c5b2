#include "sim/input/scenario/scenario_file.h"

#include <string.h>

#include "sim/input/document/text_file.h"
#include "sim/input/scenario/load.h"
#include "sim/input/scenario/recipe.h"
#include "sim/input/trace/options.h"
#include "sim/spec/limits.h"

bool scenario_file_is_lua(const char *path)
{
    return text_file_has_extension(path, "lua");
}

Value *script_evaluate(const Source *source, const char *folder, OpenedFiles *opened, GError **error)
{
    return evaluate_source(source, recipes_in(folder, opened), error);
}

Value *scenario_load(const char *path, OpenedFiles *opened, GError **error)
{
    g_autofree char *text = text_file_read(path, LIMIT_DOCUMENT_MIB, NULL, opened, error);
    if (!text) {
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    const Source source = {text, text_file_name(path), true};
    g_autoptr(Value) scenario = script_evaluate(&source, folder, opened, error);
    if (scenario && value_kind(scenario) != VALUE_MAP) {
        g_autofree char *found = value_describe(scenario);
        origin_fail(error, value_origin(scenario),
                    "the scenario returns %s, expected it to end in return { key = value, ... }", found);
        return NULL;
    }
    return g_steal_pointer(&scenario);
}

static Value *evaluate_expression(const char *text, const char *option, OpenedFiles *opened, GError **error)
{
    g_autofree char *chunk = g_strconcat("return ", text, NULL);
    const Source source = {chunk, g_intern_string(option), false};
    return script_evaluate(&source, ".", opened, error);
}

static bool is_expression(const char *text)
{
    static const char *const STARTS[] = {"curve.", "function", "math."};
    bool has_name = false;
    for (size_t i = 0; i < G_N_ELEMENTS(STARTS); i++) {
        has_name |= strstr(text, STARTS[i]) != NULL;
    }
    return !text[strspn(text, "0123456789.eE+-*/() ")] || strchr(text, '{') ||
           (has_name && strpbrk(text, "(\"'"));
}

static Value *read_trace(Origin origin, const char *path, const Value *trace_keys, OpenedFiles *opened,
                         GError **error)
{
    GError *failure = NULL;
    const Field keys = field_root(trace_keys, NULL, &failure);
    TraceOptions options = trace_options_read(path, &keys);
    options.opened = opened;
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    return load_from_trace(origin, &options, error);
}

/* `key` is NULL for a rate. */
static Value *parse_load(const char *key, const char *text, const char *option, const Value *trace_keys,
                         OpenedFiles *opened, GError **error)
{
    const Origin origin = {g_intern_string(option), 0};
    char *end;
    const double rps = g_ascii_strtod(text, &end);
    g_autoptr(Value) value = NULL;
    if (!*text) {
        value = value_new_null(origin);
    } else if (!*end) {
        value = value_new_number(origin, rps);
    } else if (g_file_test(text, G_FILE_TEST_EXISTS)) {
        return read_trace(origin, text, trace_keys, opened, error);
    } else if (is_expression(text)) {
        value = evaluate_expression(text, option, opened, error);
    } else {
        origin_fail(error, origin,
                    "there is no file %s; expected %s, a curve such as "
                    "'curve.step { from = 10, to = 50, at = \"5m\" }', or a trace file",
                    text, load_unit(key));
    }
    if (!value) {
        return NULL;
    }
    GError *failure = NULL;
    const Field field = field_root(value, key, &failure);
    const Load *load = load_read(&field);
    if (!load) {
        g_propagate_error(error, failure);
        return NULL;
    }
    load_unref(load);
    return g_steal_pointer(&value);
}

Value *scenario_parse_load(const char *text, const Value *trace_keys, OpenedFiles *opened, GError **error)
{
    return parse_load(NULL, text, "--load", trace_keys, opened, error);
}

static bool is_load(const char *path)
{
    return g_str_equal(path, "app.load") || g_str_equal(path, "app.users");
}

bool scenario_is_script(const char *path, const char *text)
{
    if (is_load(path)) {
        return strcmp(text, "null") != 0;
    }
    return g_str_has_prefix(path, "app.") &&
           (g_str_has_prefix(text, "dist.") || g_str_has_prefix(text, "function"));
}

Value *scenario_parse_setting(const char *path, const char *text, const char *option, OpenedFiles *opened,
                              GError **error)
{
    const char *key = g_str_equal(path, "app.users") ? "users" : NULL;
    return is_load(path) ? parse_load(key, text, option, NULL, opened, error)
                         : evaluate_expression(text, option, opened, error);
}
