#include "sim/serve/takeaway.h"

#include "sim/input/settings/patch.h"
#include "sim/output/common/names.h"
#include "sim/output/common/objects_text.h"
#include "sim/output/common/verdict.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/spec/shell.h"

char *takeaway_yaml(const Play *play, GError **error)
{
    g_autoptr(Patch) patch = patch_of_policy(play->inputs, &play->policy, error);
    if (!patch) {
        return NULL;
    }
    g_autoptr(Value) objects = value_new_list((Origin){0});
    for (guint i = 0; i < patch->objects->len; i++) {
        value_append(objects, value_ref(((const ObjectPatch *)patch->objects->pdata[i])->whole));
    }
    GString *text = objects_text(objects);
    for (size_t i = 0; text->len > 0 && i < value_count(patch->elsewhere); i++) {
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

/* In `learn` a step's own changes win over --set, and on the page they lose. */
static bool has_no_command(const Play *play)
{
    return play->lesson && value_count(play->settings) > 0 &&
           (value_count(play->step->policy.settings) > 0 || play->step->policy.manifests);
}

const char *takeaway_command_note(const Play *play)
{
    return has_no_command(play)
               ? "No command repeats this run, as `learn` lets a step's own changes win over `--set`."
           : play->lesson ? "It runs every step of the lesson with these settings."
                          : "It repeats this run.";
}

char *takeaway_command(const Play *play, TrafficEngine engine)
{
    if (has_no_command(play)) {
        return g_strdup("");
    }
    /* --set would size a made-up surge anew. The controls do not, and neither does --vary. */
    const bool sweeps =
        !play->lesson && value_count(play->settings) > 0 && verdict_load_is_made_up(play->spec);
    GString *command = g_string_new("hpasim");
    if (play->lesson) {
        append_flag(command, "learn", play->lesson->path ? play->lesson->path : play->lesson->name);
    } else {
        shell_append_word(command, sweeps ? "sweep" : "run");
        append_inputs(command, &play->options);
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
