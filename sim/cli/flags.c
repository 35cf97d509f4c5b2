#include "sim/cli/flags.h"

#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/document/suggest.h"
#include "sim/input/settings/settings.h"
#include "sim/output/sweep/share_file.h"
#include "sim/spec/limits.h"
#include "sim/spec/shell.h"

enum {
    SEEDS_MOST = 10000,
    JOBS_MOST = 1024,
    PORT_DEFAULT = 8642,
    HELP_COLUMN = 24,
};

/* JSON readers that hold numbers as doubles still get such a seed right. */
#define SEED_MOST UINT64_C(1000000000000000)

typedef struct {
    const char *name;
    const char *value; /* what help calls it; NULL for a switch */
    bool repeatable;
    const char *help;
} Flag;

static const Flag FLAGS[FLAG_COUNT] = {
    [FLAG_LOAD] = {"--load", "SPEC", false,
                   "requests a second: a number, a curve expression or a trace file"},
    [FLAG_LOAD_COLUMN] = {"--load-column", "NAME", false,
                          "the column or series of the trace to read (default: the load, else the sum)"},
    [FLAG_LOAD_VALUES] = {"--load-values", "KIND", false,
                          "what the trace holds: rate, count or counter (default: as the file says)"},
    [FLAG_LOAD_GAPS] = {"--load-gaps", "KIND", false,
                        "the load where the trace has no rows: hold (default) or zero"},
    [FLAG_LOAD_DATES] = {"--load-dates", "ORDER", false, "how to read 01/02/2024: day-first or month-first"},
    [FLAG_LOAD_SCALE] = {"--load-scale", "X", false, "multiply the trace by X"},
    [FLAG_LOAD_FROM] = {"--load-from", "WHEN", false,
                        "begin the trace at a date, or a duration after its first row"},
    [FLAG_OBSERVED] = {"--observed", "FILE", true,
                       "measurements: a table, or SERIES=FILE for the export of one series; repeatable"},
    [FLAG_WORKLOAD] = {"--workload", "NAME", false,
                       "the workload to show, and the default for --load, --set and --vary"},
    [FLAG_DURATION] = {"--duration", "D", false, "how long to simulate, such as 45m or 7d"},
    [FLAG_SET] = {"--set", "PATH=VALUE", true, "change a setting, such as hpa.maxReplicas=20; repeatable"},
    [FLAG_EXPECT] = {"--expect", "KEY=VALUE", true, "an upper bound, such as p95=300ms; repeatable"},
    [FLAG_POLICY] = {"--policy", "NAME=FILE", true,
                     "a policy whose objects replace those of the same kind and name; repeatable"},
    [FLAG_VARY] = {"--vary", "PATH=VALUES", true,
                   "the values of a setting to try: a,b,c or LOW..HIGH:STEP; repeatable"},
    [FLAG_SEED] = {"--seed", "N", false, "the seed of all that is random (default 1)"},
    [FLAG_SEEDS] = {"--seeds", "N", false, "how many seeds, counting up from --seed (default 5; tune: 3)"},
    [FLAG_ENGINE] = {"--engine", "NAME", false, "the traffic engine: auto (default), flow or requests"},
    [FLAG_KUBERNETES] = {"--kubernetes", "1.NN", false, "the release to simulate (default: the newest)"},
    [FLAG_FEATURE_GATES] = {"--feature-gates", "LIST", false, "NAME=true,... (default: that release's)"},
    [FLAG_JOBS] = {"--jobs", "N", false, "the most runs at a time (default: one for each core)"},
    [FLAG_SHARD] = {"--shard", "I/N", false, "run share I of N, from 0; merge joins their --json output"},
    [FLAG_SAMPLE] = {"--sample", "D", false,
                     "the time between rows of timeline.csv (default 1s, coarser past two hours)"},
    [FLAG_AT] = {"--at", "TIME", false,
                 "show kubectl's views and the HPA's arithmetic at this time of the run"},
    [FLAG_FULL] = {"--full", NULL, false, "show every row, workload, finding and assumption in full"},
    [FLAG_JSON] = {"--json", NULL, false, "print the result alone, as JSON"},
    [FLAG_OUT] = {"--out", "DIR", false, "write result files and plots to this folder"},
    [FLAG_EXPORT] = {"--export", "DIR", false,
                     "write the lessons to this folder, as pages that work offline"},
    [FLAG_PORT] = {"--port", "N", false, "the port on 127.0.0.1 (default 8642); 0 takes a free one"},
    [FLAG_HELP] = {"--help", NULL, false, "print this help"},
};

static bool has(FlagSet set, FlagId id)
{
    return (set >> id & 1) != 0;
}

void typed_clear(Typed *typed)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        g_strfreev(typed->values[id]);
    }
    g_strfreev(typed->files);
}

/* Names the first argument that looks like a flag and is none of the command's. */
static bool explain_unknown(char **arguments, FlagSet allowed, GError **error)
{
    const char *names[FLAG_COUNT + 1] = {NULL};
    size_t count = 0;
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (has(allowed, id)) {
            names[count++] = FLAGS[id].name;
        }
    }
    for (size_t i = 1; arguments[i]; i++) {
        g_autofree char *name = g_strndup(arguments[i], strcspn(arguments[i], "="));
        if (g_str_has_prefix(name, "--") && !g_strv_contains(names, name)) {
            g_autofree char *hint = suggest_text(name, names);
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
    return id == FLAG_OUT || id == FLAG_EXPORT || g_utf8_validate(value, -1, NULL)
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
        if (has(allowed, id)) {
            entries[count++] = (GOptionEntry){
                .long_name = FLAGS[id].name + strlen("--"),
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

static EngineChoice read_engine(const Typed *typed, GError **error)
{
    static const char *const NAMES[] = {
        [ENGINE_AUTO] = "auto", [ENGINE_FLOW] = "flow", [ENGINE_REQUESTS] = "requests", NULL};
    g_autoptr(Value) value = value_of(typed, FLAG_ENGINE);
    const Field field = field_root(value, NULL, error);
    return (EngineChoice)field_choice(&field, ENGINE_AUTO, NAMES);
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

static TimeMs read_at_ms(const Typed *typed, GError **error)
{
    g_autoptr(Value) value = value_of(typed, FLAG_AT);
    const Field field = field_root(value, NULL, error);
    return field_duration(&field, 0, 0, LIMIT_DURATION_MS);
}

static void read_shard(const Typed *typed, Options *options, GError **error)
{
    const char *text = single(typed, FLAG_SHARD);
    if (!text || *error) {
        return;
    }
    g_auto(GStrv) sides = g_strsplit(text, "/", 2);
    guint64 shard = 0, shards = 0;
    if (!sides[1] || !g_ascii_string_to_unsigned(sides[1], 10, 1, SHARES_MOST, &shards, NULL) ||
        !g_ascii_string_to_unsigned(sides[0], 10, 0, shards - 1, &shard, NULL)) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_INPUT,
            "--shard: found \"%s\", expected I/N, such as 0/4, with I from 0 to N - 1 and N at most %d", text,
            SHARES_MOST);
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
    };
    options->style.full = typed->given[FLAG_FULL];
    options->vary = typed->values[FLAG_VARY];
    options->observed = typed->values[FLAG_OBSERVED];
    options->json = typed->given[FLAG_JSON];
    options->out = single(typed, FLAG_OUT);
    options->export_to = single(typed, FLAG_EXPORT);
    options->seed = read_whole(typed, FLAG_SEED, 1, 0, SEED_MOST, &problem);
    options->seeds = read_whole(typed, FLAG_SEEDS, 0, 1, SEEDS_MOST, &problem);
    options->jobs = (int)read_whole(typed, FLAG_JOBS, 0, 1, JOBS_MOST, &problem);
    options->port = (uint16_t)read_whole(typed, FLAG_PORT, PORT_DEFAULT, 0, UINT16_MAX, &problem);
    read_shard(typed, options, &problem);
    options->engine = read_engine(typed, &problem);
    options->has_at = single(typed, FLAG_AT) != NULL;
    options->at_ms = read_at_ms(typed, &problem);
    options->sample_ms = read_sample_ms(typed, &problem);
    if (problem) {
        g_propagate_error(error, problem);
    }
    return !problem;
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
        if (has(FLAG(OUT) | FLAG(JOBS) | FLAG(JSON) | FLAG(FULL), id)) {
            continue;
        }
        if (typed->given[id]) {
            shell_append_word(line, FLAGS[id].name);
        }
        for (char **value = typed->values[id]; value && *value; value++) {
            shell_append_word(line, FLAGS[id].name);
            shell_append_word(line, *value);
        }
    }
    return g_string_free(line, FALSE);
}

void flags_draw_help(Screen *screen, FlagSet allowed)
{
    for (FlagId id = 0; id < FLAG_COUNT; id++) {
        if (has(allowed, id)) {
            screen_put(screen, INK_PLAIN, "  %s %s", FLAGS[id].name, FLAGS[id].value ? FLAGS[id].value : "");
            screen_wrap(screen, INK_PLAIN, HELP_COLUMN, "%s", FLAGS[id].help);
        }
    }
}
