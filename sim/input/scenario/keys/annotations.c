#include "sim/input/scenario/keys/annotations.h"

#include <string.h>

#include "sim/input/lua/constructors.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/scenario/metric_sources.h"

// clang-format off
static const char OPENING[] =
    "---@meta\n"
    "-- What an hpasim scenario may hold, for editors that use the Lua language server. It is never run.\n"
    "-- Keep it in the project of your scenarios, and put this line above each one's `return`:  "
    "---@type hpasim.Scenario\n"
    "\n"
    "---Curves add and multiply with each other, with numbers and with functions, and divide by a number.\n"
    "---@class hpasim.Curve\n"
    "---@operator add(hpasim.Load): hpasim.Curve\n"
    "---@operator mul(hpasim.Load): hpasim.Curve\n"
    "---@operator div(number): hpasim.Curve\n"
    "\n"
    "---A distribution of times.\n"
    "---@class hpasim.Dist\n"
    "\n"
    "---@alias hpasim.Duration number|string Seconds, or text such as \"250ms\", \"1h30m\" or \"7d\".\n"
    "---@alias hpasim.Quantity number|string A Kubernetes quantity, such as \"250m\" or \"512Mi\".\n"
    "---@alias hpasim.Share number|string A fraction, or text such as \"0.1%\".\n"
    "---@alias hpasim.Load number|hpasim.Curve|fun(t: integer): number Requests a second, or users.\n"
    "---@alias hpasim.Hook fun(state: hpasim.State): number\n"
    "---@alias hpasim.Manifests string|(string|table)[] Files and folders relative to the scenario, or objects.\n"
    "---@alias hpasim.Settings table<string, any> Values by the paths of --set, such as [\"hpa.target\"] = 50.\n";

/* A test holds these names to the columns of a Snapshot. */
#define NUMBER(name, help) {name, KEY_OWN("number"), NULL, help, .required = true}
#define NUMBER_OR_NIL(name, help) {name, KEY_OWN("number"), NULL, help}

static const KeySection STATE_KEYS = {"State", .keys = KEY_ROWS(
    NUMBER("t", "seconds since the start"),
    NUMBER("rps", "since the last call"),
    NUMBER("replicas", "`spec.replicas`"),
    NUMBER("ready", "pods"),
    NUMBER("pending", "pods that wait for a node"),
    NUMBER("cpu_cores", "in use by all pods"),
    NUMBER("memory_bytes", "in use by all pods"),
    NUMBER_OR_NIL("cpu_request_cores", "of the mean pod"),
    NUMBER_OR_NIL("utilization", "true CPU use over requests, as a fraction"),
    NUMBER_OR_NIL("hpa_sees", "the HPA's first metric; a utilization is a fraction"),
    NUMBER_OR_NIL("hpa_true", "what `hpa_sees` would be without any delay"),
    NUMBER_OR_NIL("hpa_proposes", "replicas, before windows and limits"),
    NUMBER_OR_NIL("throttled_share", "of the periods of the CPU quota"),
    NUMBER_OR_NIL("p95_s", "since the last call"),
    NUMBER("failed_rps", "since the last call"),
    NUMBER("backlog", "requests that wait"),
    NUMBER("capacity_rps", "what the ready pods can serve at most"),
    NUMBER_OR_NIL("nodes", "ready nodes"))};
// clang-format on

static char *union_of(const char *const *words)
{
    g_autofree char *joined = g_strjoinv("\"|\"", (char **)words);
    return g_strconcat("\"", joined, "\"", NULL);
}

static void append_sentence(GString *text, const char *lead, const char *phrase)
{
    if (phrase) {
        g_string_append_printf(text, " %s%c%s.", lead, *lead ? *phrase : g_ascii_toupper(*phrase),
                               phrase + 1);
    }
}

static void append_field(GString *text, const KeySection *section, const Key *key)
{
    g_autoptr(GString) type = g_string_new(key->annotation ? key->annotation : key->type->annotation);
    g_autofree char *inner = key->words     ? union_of(key->words)
                             : key->section ? g_strconcat("hpasim.", key->section->class_name, NULL)
                                            : g_strdup("");
    g_string_replace(type, "@", inner, 1);
    if (key->endless) {
        g_string_append_printf(type, "|\"%s\"", key->endless);
    }
    const bool quoted = strchr(key->name, '-'), optional = !key->required && *key->name != '[';
    g_string_append_printf(text, "---@field %s%s%s%s %s", quoted ? "[\"" : "", key->name, quoted ? "\"]" : "",
                           optional ? "?" : "", type->str);
    g_autofree char *fallback = key_default_text(section, key);
    append_sentence(text, "", key->help);
    append_sentence(text, "Default: ", fallback);
    append_sentence(text, "No effect: ", key->no_effect);
    g_string_append_c(text, '\n');
}

static void append_class(GString *text, const KeySection *section)
{
    g_string_append_printf(text, "\n%s---@class hpasim.%s",
                           section->has_dashes ? "---`_` may stand for `-`.\n" : "", section->class_name);
    for (const KeySection *const *part = section->parts; part && *part; part++) {
        g_string_append_printf(text, "%s hpasim.%s", part == section->parts ? ":" : ",", (*part)->class_name);
    }
    g_string_append_c(text, '\n');
    for (const Key *key = section->keys; key->name; key++) {
        append_field(text, section, key);
    }
}

/* `family` is "curve" or "dist". */
static void append_constructors(GString *text, const char *family, const char *made_class)
{
    g_string_append_printf(text, "\n---@class hpasim.%s\n", family);
    for (const Constructor *one = CONSTRUCTORS; one < CONSTRUCTORS + CONSTRUCTOR_COUNT; one++) {
        if (g_str_has_prefix(one->name, family)) {
            g_string_append_printf(text, "---@field %s fun(shape: %s%s): hpasim.%s",
                                   strchr(one->name, '.') + 1, one->keys ? "hpasim." : "",
                                   one->keys ? one->keys->class_name : one->annotation, made_class);
            append_sentence(text, "", one->help);
            append_sentence(text, "Argument: ", one->signature);
            g_string_append_c(text, '\n');
        }
    }
    g_string_append_printf(text, "_G.%s = {}\n", family);
}

char *annotations_text(void)
{
    const char *runtime_names[RUNTIME_COUNT + 1] = {0};
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        runtime_names[i] = RUNTIMES[i].name;
    }
    g_autofree char *runtimes = union_of(runtime_names), *signals = union_of(SIGNAL_NAMES);
    GString *text = g_string_new(OPENING);
    g_string_append_printf(text, "---@alias hpasim.Runtime %s\n---@alias hpasim.Signal %s\n", runtimes,
                           signals);

    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    keys_list_sections(&SCENARIO_KEYS, sections);
    keys_list_sections(&STATE_KEYS, sections);
    for (size_t i = 0; i < CONSTRUCTOR_COUNT; i++) {
        keys_list_sections(CONSTRUCTORS[i].keys, sections);
    }
    for (guint i = 0; i < sections->len; i++) {
        append_class(text, sections->pdata[i]);
    }
    append_constructors(text, "curve", "Curve");
    append_constructors(text, "dist", "Dist");
    return g_string_free(text, FALSE);
}
