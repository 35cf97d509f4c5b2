#include "sim/output/fit/fit_scenario.h"

#include <math.h>
#include <string.h>

#include "sim/output/common/objects_text.h"
#include "sim/output/formats/lua_text.h"
#include "sim/output/formats/plain_text.h"
#include "sim/spec/format.h"

static const OpaqueType EXPRESSION = {"Lua text", g_free, NULL};

typedef struct {
    GString *text;
    GString *lost; /* the paths of what cannot be written */
} Writer;

static Value *expression(const char *lua)
{
    return value_new_opaque((Origin){0}, &EXPRESSION, g_strdup(lua));
}

static void append_scalar(GString *text, const Value *value)
{
    if (value_kind(value) == VALUE_STRING) {
        lua_text_append_string(text, value_string(value));
    } else if (value_kind(value) == VALUE_NUMBER && isinf(value_number(value))) {
        g_string_append(text, value_number(value) > 0 ? "math.huge" : "-math.huge");
    } else if (value_kind(value) == VALUE_NUMBER) {
        g_string_append_printf(text, "%.15g", value_number(value));
    } else if (value_kind(value) == VALUE_BOOL) {
        g_string_append(text, value_bool(value) ? "true" : "false");
    } else {
        g_string_append(text, value_opaque(value, &EXPRESSION));
    }
}

static void append_table(const Writer *writer, const Value *table, const char *path, int indent)
{
    g_string_append(writer->text, "{\n");
    for (size_t i = 0; i < value_count(table); i++) {
        const Value *item = value_at(table, i);
        const ValueKind kind = value_kind(item);
        const char *key = value_kind(table) == VALUE_MAP ? value_key_at(table, i) : NULL;
        g_autofree char *place =
            key ? g_strconcat(path, *path ? "." : "", key, NULL) : g_strdup_printf("%s[%zu]", path, i);
        if (kind == VALUE_OPAQUE && !value_opaque(item, &EXPRESSION)) {
            g_string_append_printf(writer->lost, "%s%s", writer->lost->len > 0 ? ", " : "", place);
            continue;
        }
        if (kind == VALUE_NULL) {
            continue;
        }
        g_string_append_printf(writer->text, "%*s", indent + 2, "");
        if (key) {
            lua_text_append_key(writer->text, key);
        }
        if (kind == VALUE_MAP || kind == VALUE_LIST) {
            append_table(writer, item, place, indent + 2);
        } else {
            append_scalar(writer->text, item);
        }
        g_string_append(writer->text, ",\n");
    }
    g_string_append_printf(writer->text, "%*s}", indent, "");
}

static Value *map_from(const Value *value)
{
    return value_kind(value) == VALUE_MAP ? value_copy(value) : value_new_map((Origin){0});
}

static Value *fitted_app(const Fit *fit, const Value *given)
{
    Value *app = map_from(given);
    value_put(app, "load", expression("curve.trace { file = \"" FIT_LOAD_FILE "\" }"));
    value_put(app, "users", value_new_null((Origin){0}));
    value_put(app, "think", value_new_null((Origin){0}));
    for (guint i = 0; i < fit->settings->len; i++) {
        const FitSetting *setting = fit->settings->pdata[i];
        g_auto(GStrv) keys = g_strsplit(setting->key, ".", 2);
        Value *value = expression(setting->lua);
        if (keys[1]) {
            Value *table = map_from(value_get(app, keys[0]));
            value_put(table, keys[1], value);
            value = table;
        }
        value_put(app, keys[0], value);
    }
    return app;
}

/* The given notes follow this fit's, less those of an earlier fit of the workload. */
static Value *fitted_notes(const Fit *fit, const Value *given)
{
    Value *notes = value_new_list((Origin){0});
    g_autofree char *prefix = g_strdup_printf("Fit of %s: ", fit->workload);
    for (guint i = 0; i <= fit->notes->len; i++) {
        g_autofree char *note = g_strconcat(prefix, i == 0 ? fit->verdict : fit->notes->pdata[i - 1], NULL);
        value_append(notes, value_new_string((Origin){0}, note));
    }
    for (size_t i = 0; i < value_count(given); i++) {
        const Value *note = value_at(given, i);
        if (value_kind(note) == VALUE_STRING && !g_str_has_prefix(value_string(note), prefix)) {
            value_append(notes, value_ref(note));
        }
    }
    return notes;
}

static Value *fitted_scenario(const Fit *fit, const Observed *observed, const Value *given)
{
    Value *scenario = value_new_map((Origin){0});
    value_put(scenario, "notes", fitted_notes(fit, value_get(given, "notes")));
    value_put(scenario, "manifests", expression("{ \"" FIT_MANIFESTS_FILE "\" }"));
    value_put(scenario, "duration", value_new_string((Origin){0}, format_time(fit->duration_s).text));
    for (size_t i = 0; i < value_count(given); i++) {
        const char *key = value_key_at(given, i);
        if (!value_get(scenario, key) && strcmp(key, "policies") != 0) {
            value_put(scenario, key, value_ref(value_at(given, i)));
        }
    }
    if (observed->dated) {
        g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc(observed->starts_at_unix_s);
        g_autofree char *date = g_date_time_format_iso8601(start);
        value_put(scenario, "starts_at", value_new_string((Origin){0}, date));
    }
    Value *apps = map_from(value_get(given, "apps"));
    value_put(apps, fit->workload, fitted_app(fit, value_get(apps, fit->workload)));
    value_put(scenario, "apps", apps);
    return scenario;
}

static void append_comment(GString *text, const char *sentence)
{
    g_autofree char *plain = plain_text(sentence);
    g_string_append_printf(text, "-- %s\n", plain);
}

GString *fit_scenario_text(const Fit *fit, const Observed *observed, const Documents *documents,
                           GPtrArray *notes)
{
    g_autoptr(GString) lost = g_string_new(value_get(documents->scenario, "policies") ? "policies" : "");
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(Value) scenario = fitted_scenario(fit, observed, documents->scenario);
    append_table(&(Writer){body, lost}, scenario, "", 0);
    GString *text = g_string_new(NULL);
    if (lost->len > 0) {
        char *note =
            g_strdup_printf("Not carried over to " FIT_SCENARIO_FILE ", so copy by hand: %s.", lost->str);
        append_comment(text, note);
        g_ptr_array_add(notes, note);
    }
    g_string_append_printf(text, "return %s\n", body->str);
    return text;
}

GString *fit_manifests_text(const Documents *documents)
{
    g_autoptr(Value) objects = value_new_list((Origin){0});
    for (guint i = 0; i < documents->manifests->len; i++) {
        value_append(objects, value_ref(((const Manifest *)documents->manifests->pdata[i])->object));
    }
    return objects_text(objects);
}

GString *fit_load_text(const Observed *observed)
{
    GString *text = g_string_new("t,rps\n");
    double rps = 0;
    for (size_t row = 0; row < observed->count; row++) {
        const double measured = observed->series[OBSERVED_RPS][row];
        rps = isnan(measured) ? rps : measured;
        g_string_append_printf(text, "%.15g,%.9g\n", (double)row * observed->step_s, rps);
    }
    return text;
}
