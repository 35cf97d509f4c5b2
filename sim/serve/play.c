#include "sim/serve/play.h"

#include "sim/output/common/names.h"
#include "sim/output/common/verdict.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/patches/patch_text.h"
#include "sim/serve/sliders.h"
#include "sim/spec/shell.h"

/* Leaves `index` as it is if the request has no such key. */
static bool read_index(json_t *request, const char *key, size_t count, size_t *index, GError **error)
{
    const json_t *given = json_object_get(request, key);
    const json_int_t number = json_integer_value(given);
    if (given && (!json_is_integer(given) || number < 0 || (size_t)number >= count)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: expected a whole number under %zu", key, count);
        return false;
    }
    *index = given ? (size_t)number : *index;
    return true;
}

static Inputs *open_subject(Play *play, json_t *request, GError **error)
{
    const size_t own = play->options->inputs.files ? 1 : 0;
    size_t subject = 0;
    g_autoptr(GPtrArray) lessons = lessons_built_in(error);
    if (!lessons || !read_index(request, "subject", own + lessons->len, &subject, error)) {
        return NULL;
    }
    if (subject < own) {
        return inputs_load(&play->options->inputs, error);
    }
    play->lesson = g_ptr_array_steal_index(lessons, (guint)(subject - own));
    return lesson_inputs(play->lesson, NULL, error);
}

/* The picked one; else the first that is autoscaled, and a front door before a callee. */
static size_t usual_workload(const Spec *spec)
{
    size_t usual = 0;
    int best_rank = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const int rank = spec->picked                       ? g_str_equal(spec->picked, workload->name)
                         : workload_is_autoscaled(workload) ? 1 + !workload_is_internal(workload)
                                                            : 0;
        if (rank > best_rank) {
            usual = i;
            best_rank = rank;
        }
    }
    return usual;
}

bool play_open(Play *play, const Options *options, json_t *request, GError **error)
{
    play->options = options;
    play->inputs = open_subject(play, request, error);
    /* Without --load-scale, which multiplies whatever the load slider sets. */
    play->written = play->inputs ? inputs_resolve(play->inputs, &(Policy){.load_scale = 1}, error) : NULL;
    if (!play->written) {
        return false;
    }
    size_t engine = options->engine;
    play->workload = usual_workload(play->written);
    if (!read_index(request, "workload", play->written->workload_count, &play->workload, error) ||
        !read_index(request, "engine", ENGINE_REQUESTS + 1, &engine, error)) {
        return false;
    }
    play->seed = play->lesson ? 1 : options->seed; /* as `learn` has it */
    play->engine = (EngineChoice)engine;
    play->settings = sliders_read(json_object_get(request, "sliders"), play->written, play->workload, error);
    if (play->settings) {
        play->spec =
            inputs_resolve(play->inputs, &(Policy){.name = "sliders", .settings = play->settings}, error);
    }
    return play->spec != NULL;
}

void play_clear(Play *play)
{
    g_clear_pointer(&play->spec, spec_free);
    g_clear_pointer(&play->written, spec_free);
    g_clear_pointer(&play->settings, value_unref);
    g_clear_pointer(&play->inputs, inputs_free);
    g_clear_pointer(&play->lesson, lesson_free);
}

char *play_yaml(const Play *play, GError **error)
{
    g_autoptr(Patch) patch = patch_new(play->inputs, play->settings, error);
    if (!patch) {
        return NULL;
    }
    GString *text = g_string_new(patch->objects->len == 0 ? PATCH_NO_CHANGES : "");
    for (guint i = 0; i < patch->objects->len; i++) {
        g_string_append(text, i > 0 ? "---\n" : "");
        patch_append_object(text, patch->objects->pdata[i]);
    }
    for (size_t i = 0; i < value_count(patch->elsewhere); i++) {
        g_autofree char *value = yaml_line(value_at(patch->elsewhere, i));
        yaml_append_comment(text, "In no manifest: %s=%s", value_key_at(patch->elsewhere, i), value);
    }
    return g_string_free(text, FALSE);
}

static void append_flag(GString *command, const char *flag, const char *value)
{
    if (value) {
        shell_append_word(command, flag);
        shell_append_word(command, value);
    }
}

static void append_inputs(GString *command, const InputOptions *inputs)
{
    for (char **file = inputs->files; *file; file++) {
        g_autofree char *path = g_strconcat(**file == '-' ? "./" : "", *file, NULL);
        shell_append_word(command, path);
    }
    append_flag(command, "--load", inputs->load);
    append_flag(command, "--load-scale", inputs->trace.scale);
    append_flag(command, "--workload", inputs->workload);
    append_flag(command, "--duration", inputs->duration);
    append_flag(command, "--kubernetes", inputs->kubernetes);
    append_flag(command, "--feature-gates", inputs->feature_gates);
    for (char **name = inputs->ignored; name && *name; name++) {
        append_flag(command, "--ignore", *name);
    }
    for (char **setting = inputs->settings; setting && *setting; setting++) {
        append_flag(command, "--set", *setting);
    }
}

char *play_command(const Play *play, TrafficEngine engine)
{
    /* --set would size a made-up surge anew. The sliders do not, and neither does --vary. */
    const bool sweeps =
        !play->lesson && value_count(play->settings) > 0 && verdict_load_is_made_up(play->spec);
    GString *command = g_string_new("hpasim");
    if (play->lesson) {
        append_flag(command, "learn", play->lesson->name);
    } else {
        shell_append_word(command, sweeps ? "sweep" : "run");
        append_inputs(command, &play->options->inputs);
        append_flag(command, "--engine", engine_name(engine));
        append_flag(command, "--seeds", sweeps ? "1" : NULL);
    }
    for (size_t i = 0; i < value_count(play->settings); i++) {
        g_autofree char *value = yaml_line(value_at(play->settings, i));
        g_autofree char *setting = g_strconcat(value_key_at(play->settings, i), "=", value, NULL);
        append_flag(command, sweeps ? "--vary" : "--set", setting);
    }
    if (play->seed != 1) {
        g_string_append_printf(command, " --seed %" G_GUINT64_FORMAT, play->seed);
    }
    return g_string_free(command, FALSE);
}
