#include "sim/serve/play.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "sim/input/document/yaml_text.h"
#include "sim/input/settings/settings.h"
#include "sim/output/common/names.h"

enum {
    SETTINGS_MOST = 200
};

static bool open_lesson(Play *play, const json_t *request, GError **error)
{
    const char *name = json_string_value(json_object_get(request, "lesson"));
    const json_int_t step = MAX(json_integer_value(json_object_get(request, "step")), 1);
    g_autoptr(GPtrArray) lessons = site_lessons(play->site, error);
    if (!lessons) {
        return false;
    }
    for (guint i = 0; !play->lesson && i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        if ((!name || g_str_equal(lesson->name, name)) && (size_t)step <= lesson->step_count) {
            play->lesson = g_ptr_array_steal_index(lessons, i);
        }
    }
    if (!play->lesson) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "There is no such lesson, or it has no such step.");
        return false;
    }
    play->step = &play->lesson->steps[step - 1];
    play->policy = play->step->policy;
    play->options.workload = (char *)play->step->workload;
    play->seed = LESSON_SEED;
    play->inputs = lesson_inputs(play->lesson, NULL, error);
    return play->inputs != NULL;
}

/* Dropped manifests stand alone. A dropped trace is the load of whatever else there is. */
static bool open_files(Play *play, const Unpacked *dropped, GError **error)
{
    const InputOptions *started = &play->site->options->inputs;
    play->options = dropped->manifests ? (InputOptions){.kubernetes = started->kubernetes,
                                                        .feature_gates = started->feature_gates}
                                       : *started;
    play->options.files = dropped->manifests ? dropped->manifests : play->site->files;
    play->options.load = dropped->trace ? dropped->trace : play->options.load;
    if (dropped->manifests && g_chdir(dropped->folder) != 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "%s: %s", dropped->folder, g_strerror(errno));
        return false;
    }
    InputOptions read = play->options;
    g_autofree char *trace =
        dropped->trace ? g_build_filename(dropped->manifests ? "." : dropped->folder, dropped->trace, NULL)
                       : NULL;
    read.load = trace ? trace : read.load;
    play->inputs = inputs_load(&read, error);
    return play->inputs != NULL;
}

static bool open_inputs(Play *play, const json_t *request, const Unpacked *dropped, GError **error)
{
    if (dropped->manifests || (play->site->files && !json_is_string(json_object_get(request, "lesson")))) {
        return open_files(play, dropped, error);
    }
    if (dropped->trace) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: a trace needs manifests; drop those too",
                    dropped->trace);
        return false;
    }
    return open_lesson(play, request, error);
}

static bool add_setting(Play *play, const char *text, GError **error)
{
    const char *option = g_intern_static_string("a control");
    g_auto(GStrv) sides = g_strsplit(text ? text : "", "=", 2);
    if (g_strv_length(sides) != 2 || !*g_strstrip(sides[0]) || !*g_strstrip(sides[1])) {
        origin_fail(error, (Origin){option, 0}, "found \"%s\", expected PATH=VALUE", text ? text : "");
        return false;
    }
    if (settings_value_is_script(sides[0], sides[1])) {
        origin_fail(error, (Origin){option, 0},
                    "%s: the page takes no load and no Lua; drop a trace, or start hpasim serve with --set",
                    sides[0]);
        return false;
    }
    const Value *value = yaml_text_option(sides[1], option, error);
    if (value) {
        value_put(play->all_settings, sides[0], value_ref(value));
        value_put(play->settings, sides[0], value);
    }
    return value != NULL;
}

static bool read_settings(Play *play, const json_t *list, GError **error)
{
    play->settings = value_new_map((Origin){0});
    play->all_settings = value_copy(play->policy.settings ? play->policy.settings : play->settings);
    play->policy.settings = play->all_settings;
    play->policy.name = NULL;
    if (json_array_size(list) > SETTINGS_MOST) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "expected at most %d settings", SETTINGS_MOST);
        return false;
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!add_setting(play, json_string_value(json_array_get(list, i)), error)) {
            return false;
        }
    }
    return true;
}

/* The one of that name; else the first that is autoscaled, and a front door before a callee. */
static size_t choose_workload(const Spec *spec, const char *name)
{
    size_t chosen = 0;
    int best_rank = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        const int rank = g_strcmp0(name, workload->name) == 0 ? 3
                         : workload_is_autoscaled(workload)   ? 1 + !workload_is_internal(workload)
                                                              : 0;
        if (rank > best_rank) {
            chosen = i;
            best_rank = rank;
        }
    }
    return chosen;
}

static bool read_engine(Play *play, const char *name, GError **error)
{
    for (EngineChoice engine = 0; name && ENGINE_CHOICES[engine]; engine++) {
        if (g_str_equal(name, ENGINE_CHOICES[engine])) {
            play->engine = engine;
            return true;
        }
    }
    if (name) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "engine: expected auto, flow or requests");
    }
    return !name;
}

bool play_open(Play *play, const Site *site, const json_t *request, const Unpacked *dropped, GError **error)
{
    *play = (Play){.site = site, .engine = site->options->engine, .seed = site->options->seed};
    if (!read_engine(play, json_string_value(json_object_get(request, "engine")), error) ||
        !open_inputs(play, request, dropped, error)) {
        return false;
    }
    play->written = inputs_resolve(play->inputs, &play->policy, error);
    if (!play->written || !read_settings(play, json_object_get(request, "settings"), error)) {
        return false;
    }
    const char *asked = json_string_value(json_object_get(request, "workload"));
    play->workload = choose_workload(play->written, asked ? asked : play->options.workload);
    play->spec = inputs_resolve(play->inputs, &play->policy, error);
    return play->spec != NULL;
}

void play_clear(Play *play)
{
    g_clear_pointer(&play->spec, spec_free);
    g_clear_pointer(&play->written, spec_free);
    g_clear_pointer(&play->settings, value_unref);
    g_clear_pointer(&play->all_settings, value_unref);
    g_clear_pointer(&play->inputs, inputs_free);
    g_clear_pointer(&play->lesson, lesson_free);
}
