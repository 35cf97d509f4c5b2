#include "sim/output/scan/redaction.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/output/common/objects_text.h"

#define REMOVED "removed"
#define KEPT_ANNOTATION                                                                                      \
    "^(autoscaling\\.|cluster-autoscaler\\.|karpenter\\.sh/|itsh\\.dev/"                                     \
    "scale-to-zero|(httpscaledobject|scaledobject|validations)\\.keda\\.sh/)"                                \
    "|/default-container$|[/-]inject$|^dapr\\.io/enabled$"
#define SECRET_KEY                                                                                           \
    "pass|secret|token|key$|credential|connection|auth|cert|header|user|host|address|ur[il]|endpoint|"       \
    "server|dsn|sas|parameters"
#define SECRET_TEXT "://|:\\S*@|(password|pwd|secret|token|key)\\s*[=:]"

typedef enum {
    PLACE_OBJECT,
    PLACE_ANNOTATIONS,
    PLACE_TRIGGER,
    PLACE_TRIGGER_METADATA,
} Place;

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* `sleep` and its times, or a command that does nothing. */
static Value *sleeps_of(const Value *exec)
{
    const Origin origin = value_origin(exec);
    const Value *words = value_get(exec, "command");
    g_autoptr(GString) line = g_string_new(NULL), sleeps = g_string_new(NULL);
    for (size_t i = 0; i < value_count(words); i++) {
        g_string_append_printf(line, " %s",
                               value_string(value_at(words, i)) ? value_string(value_at(words, i)) : "");
    }
    g_autoptr(GRegex) regex =
        g_regex_new("[\\s;&/]sleep\\s+([0-9.]+[sm]?)(?![^\\s;&])", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, line->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *time = g_match_info_fetch(match, 1);
        g_string_append_printf(sleeps, "%ssleep %s", sleeps->len > 0 ? "; " : "", time);
    }
    Value *command = value_new_list(origin), *kept = value_new_map(origin);
    value_append(command, value_new_string(origin, "sh"));
    value_append(command, value_new_string(origin, "-c"));
    value_append(command, value_new_string(origin, sleeps->len > 0 ? sleeps->str : "true"));
    value_put(kept, "command", command);
    return kept;
}

static bool is_dropped(const char *key, Place place)
{
    if (place == PLACE_ANNOTATIONS) {
        return !matches(KEPT_ANNOTATION, key);
    }
    return place == PLACE_OBJECT &&
           g_strv_contains(FIELD_WORDS("status", "managedFields", "env", "envFrom", "command", "args",
                                       "volumes", "volumeMounts", "httpHeaders", "plugins"),
                           key);
}

/* What stands for an entry whose inside is not walked; else NULL. */
static Value *replacement(const char *key, const Value *value, Place place)
{
    const char *text = value_string(value);
    if (place == PLACE_TRIGGER_METADATA &&
        (matches(SECRET_KEY, key) || (text && matches(SECRET_TEXT, text)))) {
        return value_new_string(value_origin(value), REMOVED);
    }
    if (g_str_equal(key, "exec") && value_kind(value) == VALUE_MAP) {
        return sleeps_of(value);
    }
    if (g_str_equal(key, "path") && text) {
        g_autofree char *path = g_strndup(text, strcspn(text, "?"));
        return value_new_string(value_origin(value), path);
    }
    const bool selects = g_str_equal(key, "selector") && !value_get(value, "matchLabels");
    if (selects || g_strv_contains(FIELD_WORDS("labels", "matchLabels", "nodeSelector"), key)) {
        return (Value *)value_ref(value); /* their keys are the user's, such as `env` */
    }
    return NULL;
}

static Place place_under(const char *key, Place place)
{
    if (g_str_equal(key, "annotations")) {
        return PLACE_ANNOTATIONS;
    }
    if (g_str_equal(key, "triggers")) {
        return PLACE_TRIGGER;
    }
    return place == PLACE_TRIGGER && g_str_equal(key, "metadata") ? PLACE_TRIGGER_METADATA : PLACE_OBJECT;
}

static Value *redacted(const Value *value, Place place)
{
    const bool is_map = value_kind(value) == VALUE_MAP;
    if (!is_map && value_kind(value) != VALUE_LIST) {
        return (Value *)value_ref(value);
    }
    Value *kept = is_map ? value_new_map(value_origin(value)) : value_new_list(value_origin(value));
    for (size_t i = 0; i < value_count(value); i++) {
        const char *key = is_map ? value_key_at(value, i) : NULL;
        if (!key) {
            value_append(kept, redacted(value_at(value, i), place));
        } else if (!is_dropped(key, place)) {
            Value *other = replacement(key, value_at(value, i), place);
            value_put(kept, key, other ? other : redacted(value_at(value, i), place_under(key, place)));
        }
    }
    return kept;
}

Value *object_redacted(const Value *object)
{
    g_autoptr(Value) kept = redacted(object, PLACE_OBJECT);
    return object_marked_redacted(kept);
}
