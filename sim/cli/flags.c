#include "sim/cli/flags.h"

#include <string.h>

#include "sim/cli/command_table.h"
#include "sim/input/document/field.h"
#include "sim/input/document/suggest.h"
#include "sim/input/settings/settings.h"
#include "sim/output/common/names.h"
#include "sim/output/sweep/shard_file.h"
#include "sim/spec/limits.h"
#include "sim/spec/shell.h"

enum {
    SEEDS_MOST = 10000,
    UP_TO_MOST = 10000,
    JOBS_MOST = 1024,
    PORT_DEFAULT = 8642,
};

/* JSON readers that hold numbers as doubles still get such a seed right. */
#define SEED_MOST UINT64_C(1000000000000000)

void typed_clear(Typed *typed)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        g_strfreev(typed->values[id]);
    }
    g_strfreev(typed->files);
}

/* The end of a message that names the commands which have this flag; NULL if none has. */
static char *owners_text(const char *name)
{
    g_autoptr(GString) owners = g_string_new(NULL);
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        for (const Command *command = COMMANDS; g_str_equal(FLAGS[id].name, name) && command->name;
             command++) {
            if (flag_set_has(command_flags(command), id)) {
                g_string_append_printf(owners, "%s%s", owners->len ? ", " : "", command->name);
            }
        }
    }
    return owners->len ? g_strconcat("which belongs to ", owners->str, NULL) : NULL;
}

/* Names the first argument that looks like a flag and is none of the command's. */
static bool explain_unknown(char **arguments, FlagSet allowed, GError **error)
{
    const char *names[FLAG_COUNT + 1] = {NULL};
    size_t count = 0;
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(allowed, id)) {
            names[count++] = FLAGS[id].name;
        }
    }
    for (size_t i = 1; arguments[i]; i++) {
        g_autofree char *name = g_strndup(arguments[i], strcspn(arguments[i], "="));
        if (g_str_has_prefix(name, "--") && !g_strv_contains(names, name)) {
            g_autofree char *owners = owners_text(name);
            g_autofree char *hint = owners ? g_strdup_printf("%s; see hpasim %s --help", owners, arguments[0])
                                           : suggest_text(name, names);
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s has no flag %s, %s", arguments[0], name, hint);
            return true;
        }
    }
    return false;
}

/* What is wrong with a flag's value, as the start of a message; or NULL. */
static const char *value_problem(FlagId id, const char *value, size_t nth)
{
    if (nth > 0 && !FLAGS[id].repeatable) {
        return "given twice, expected one";
    }
    if (!*value) {
        return "empty, expected";
    }
    if (g_str_has_prefix(value, "--")) {
        return "followed by another flag, expected";
    }
    return FLAGS[id].offer.paths == PATHS_FOLDERS || g_utf8_validate(value, -1, NULL)
               ? NULL
               : "not UTF-8 text, expected";
}

static bool check_values(const Typed *typed, GError **error)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        for (size_t i = 0; typed->values[id] && typed->values[id][i]; i++) {
            const char *problem = value_problem(id, typed->values[id][i], i);
            if (problem) {
                g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: %s %s", FLAGS[id].name, problem,
                            FLAGS[id].value);
                return false;
            }
        }
    }
    return true;
}

/* Results then name the workload in each varied path, so the path can be used without --workload. */
static void aim_varied(Typed *typed)
{
    char *const *workload = typed->values[FLAG_WORKLOAD];
    for (char **varied = typed->values[FLAG_VARY]; workload && varied && *varied; varied++) {
        g_autofree char *bare = *varied;
        *varied = settings_for_workload(bare, *workload);
    }
}

bool flags_parse(char **arguments, FlagSet allowed, Typed *typed, GError **error)
{
    /* All values are taken as file names, since GLib reads other text in the locale, and ours is C. */
    GOptionEntry entries[FLAG_COUNT + 2] = {
        {.long_name = G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &typed->files}};
    size_t count = 1;
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(allowed, id)) {
            entries[count++] = (GOptionEntry){
                .long_name = flag_bare_name(&FLAGS[id]),
                .short_name = id == FLAG_HELP ? 'h' : '\0',
                .arg = FLAGS[id].value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                .arg_data = FLAGS[id].value ? (void *)&typed->values[id] : (void *)&typed->given[id],
            };
        }
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) rest = g_strdupv(arguments);
    g_autoptr(GError) problem = NULL;
    if (g_option_context_parse_strv(context, &rest, &problem)) {
        aim_varied(typed);
        return check_values(typed, error);
    }
    if (!explain_unknown(arguments, allowed, error)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: %s; see hpasim %s --help", arguments[0],
                    problem->message, arguments[0]);
    }
    return false;
}

static char *single(const Typed *typed, FlagId id)
{
    return typed->values[id] ? typed->values[id][0] : NULL;
}

/* Like the readers below, it keeps the first mistake in `error`. */
static uint64_t read_whole(const Typed *typed, FlagId id, uint64_t fallback, uint64_t least, uint64_t most,
                           GError **error)
{
    const char *text = single(typed, id);
    guint64 number = fallback;
    if (text && !*error && !g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "%s: found \"%s\", expected a whole number from %" G_GUINT64_FORMAT
                    " to %" G_GUINT64_FORMAT,
                    FLAGS[id].name, text, least, most);
    }
    return number;
}

static Value *value_of(const Typed *typed, FlagId id)
{
    const Origin origin = {g_intern_static_string(FLAGS[id].name), 0};
    return single(typed, id) ? value_new_string(origin, single(typed, id)) : value_new_null(origin);
}

/* The first is the default. */
static int read_choice(const Typed *typed, FlagId id, const char *const *choices, GError **error)
{
    g_autoptr(Value) value = value_of(typed, id);
    const Field field = field_root(value, NULL, error);
    return field_choice(&field, 0, choices);
}

static TimeMs read_sample_ms(const Typed *typed, GError **error)
{
    g_autoptr(Value) value = value_of(typed, FLAG_SAMPLE);
    const Field field = field_root(value, NULL, error);
    const TimeMs sample_ms = field_duration(&field, 0, SECOND_MS, LIMIT_DURATION_MS);
    if (sample_ms % SECOND_MS != 0) {
        field_expected(&field, "whole seconds");
    }
    return sample_ms;
}

/* "4" or "4x"; 0 without the flag. */
static double read_up_to(const Typed *typed, GError **error)
{
    const char *text = single(typed, FLAG_UP_TO);
    if (!text || *error) {
        return 0;
    }
    char *end;
    const double multiple = g_ascii_strtod(text, &end);
    if ((*end && !g_str_equal(end, "x")) || !(multiple >= 1 && multiple <= UP_TO_MOST)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--up-to: found \"%s\", expected a multiple of the load from 1 to %d", text, UP_TO_MOST);
    }
    return multiple;
}

static void read_shard(const Typed *typed, Options *options, GError **error)
{
    const char *text = single(typed, FLAG_SHARD);
    if (!text || *error) {
        return;
    }
    g_auto(GStrv) sides = g_strsplit(text, "/", 2);
    guint64 shard = 0, shards = 0;
    if (!sides[1] || !g_ascii_string_to_unsigned(sides[1], 10, 1, SHARDS_MOST, &shards, NULL) ||
        !g_ascii_string_to_unsigned(sides[0], 10, 0, shards - 1, &shard, NULL)) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--shard: found \"%s\", expected I/N, such as 0/4, with I from 0 to N - 1 and N at most %d", text,
            SHARDS_MOST);
    }
    options->shard = shard;
    options->shards = shards;
}

bool flags_read(const Typed *typed, Options *options, GError **error)
{
    GError *problem = NULL;
    options->inputs = (InputOptions){
        .files = typed->files,
        .load = single(typed, FLAG_LOAD),
        .trace = {.column = single(typed, FLAG_LOAD_COLUMN),
                  .values = single(typed, FLAG_LOAD_VALUES),
                  .gaps = single(typed, FLAG_LOAD_GAPS),
                  .dates = single(typed, FLAG_LOAD_DATES),
                  .scale = single(typed, FLAG_LOAD_SCALE),
                  .from = single(typed, FLAG_LOAD_FROM)},
        .workload = single(typed, FLAG_WORKLOAD),
        .duration = single(typed, FLAG_DURATION),
        .settings = typed->values[FLAG_SET],
        .expects = typed->values[FLAG_EXPECT],
        .policies = typed->values[FLAG_POLICY],
        .kubernetes = single(typed, FLAG_KUBERNETES),
        .feature_gates = single(typed, FLAG_FEATURE_GATES),
        .ignored = typed->values[FLAG_IGNORE],
        .varied = typed->values[FLAG_VARY] != NULL,
    };
    options->live = (LiveFlags){
        .prometheus = single(typed, FLAG_PROMETHEUS),
        .namespace = single(typed, FLAG_NAMESPACE),
        .context = single(typed, FLAG_CONTEXT),
        .since = single(typed, FLAG_SINCE),
        .until = single(typed, FLAG_UNTIL),
        .requests_query = single(typed, FLAG_REQUESTS_QUERY),
        .token_file = single(typed, FLAG_TOKEN_FILE),
        .ca_file = single(typed, FLAG_CA_FILE),
        .cluster_label = single(typed, FLAG_CLUSTER_LABEL),
        .headers = typed->values[FLAG_HEADER],
    };
    options->chart = single(typed, FLAG_CHART);
    options->style.full = typed->given[FLAG_FULL];
    options->vary = typed->values[FLAG_VARY];
    options->observed = typed->values[FLAG_OBSERVED];
    options->json = typed->given[FLAG_JSON];
    options->out = single(typed, typed->values[FLAG_OUT] ? FLAG_OUT : FLAG_OUT_SCENARIO);
    options->export_to = single(typed, FLAG_EXPORT);
    options->seed = read_whole(typed, FLAG_SEED, 1, 0, SEED_MOST, &problem);
    options->seeds = read_whole(typed, FLAG_SEEDS, 0, 1, SEEDS_MOST, &problem);
    options->jobs = (int)read_whole(typed, FLAG_JOBS, 0, 1, JOBS_MOST, &problem);
    options->port = (uint16_t)read_whole(typed, FLAG_PORT, PORT_DEFAULT, 0, UINT16_MAX, &problem);
    read_shard(typed, options, &problem);
    options->engine = (EngineChoice)read_choice(typed, FLAG_ENGINE, ENGINE_CHOICES, &problem);
    options->fixes = (FixEffort)read_choice(typed, FLAG_FIXES, FIXES_CHOICES, &problem);
    options->up_to = read_up_to(typed, &problem);
    options->no_drills = read_choice(typed, FLAG_DRILLS, DRILLS_CHOICES, &problem) != 0;
    options->at = single(typed, FLAG_AT);
    options->sample_ms = read_sample_ms(typed, &problem);
    if (problem) {
        g_propagate_error(error, problem);
    }
    return !problem;
}

/* A URL may hold a password before its host, or a key in its query. */
static char *without_secrets(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    return uri && g_uri_get_host(uri) ? g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO | G_URI_HIDE_QUERY)
                                      : g_strdup("URL");
}

static char *without_value(const char *header)
{
    const char *colon = strchr(header, ':');
    return g_strdup_printf("%.*s: HIDDEN", colon ? (int)(colon - header) : 0, header);
}

char *flags_command_line(const char *name, const Typed *typed)
{
    GString *line = g_string_new("hpasim ");
    g_string_append(line, name);
    for (char **file = typed->files; file && *file; file++) {
        g_autofree char *path = g_strconcat((*file)[0] == '-' && (*file)[1] ? "./" : "", *file, NULL);
        shell_append_word(line, path);
    }
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (flag_set_has(FLAG(OUT) | FLAG(JOBS) | FLAG(JSON) | FLAG(FULL), id)) {
            continue;
        }
        if (typed->given[id]) {
            shell_append_word(line, FLAGS[id].name);
        }
        for (char **value = typed->values[id]; value && *value; value++) {
            shell_append_word(line, FLAGS[id].name);
            g_autofree char *shown = id == FLAG_PROMETHEUS ? without_secrets(*value)
                                     : id == FLAG_HEADER   ? without_value(*value)
                                                           : g_strdup(*value);
            shell_append_word(line, shown);
        }
    }
    return g_string_free(line, FALSE);
}
