#include <string.h>

#include "sim/commands/commands.h"
#include "sim/commands/init_sources.h"
#include "sim/input/scenario/keys/annotations.h"
#include "sim/input/scenario/scenario_file.h"
#include "sim/output/formats/file_set.h"
#include "sim/output/init/new_files.h"
#include "sim/output/init/starter.h"

#define SCENARIO_FILE "scenario.lua"
/* The language server reads it wherever it lies in a project. Hidden, so that `*.lua` gives only scenarios.
 */
#define ANNOTATIONS_FILE ".hpasim.lua"
/* recipes/ci-gate knows the copy by these words. */
#define COPY_HEADING "# A copy that hpasim init made of piped manifests. It does not follow their source.\n"

enum {
    ENTRIES_MOST = 8
};

bool command_annotations(const Options *options G_GNUC_UNUSED, Outcome *outcome, GError **error G_GNUC_UNUSED)
{
    g_autofree char *annotations = annotations_text();
    g_string_append(outcome->text, annotations);
    return true;
}

/* The autoscaled ones, if there are any; then all that seem to call or be called. */
static GPtrArray *workloads_to_show(const Spec *spec, const CallHints *hints)
{
    bool any_autoscaled = false;
    for (size_t i = 0; i < spec->workload_count; i++) {
        any_autoscaled |= workload_is_autoscaled(&spec->workloads[i]);
    }
    GPtrArray *shown = g_ptr_array_new();
    for (size_t i = 0; i < spec->workload_count && shown->len < ENTRIES_MOST; i++) {
        if (workload_is_autoscaled(&spec->workloads[i]) == any_autoscaled) {
            g_ptr_array_add(shown, &spec->workloads[i]);
        }
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        if ((call_hints_has_caller(hints, i) || call_hints_has_callee(hints, i)) &&
            !g_ptr_array_find(shown, &spec->workloads[i], NULL)) {
            g_ptr_array_add(shown, &spec->workloads[i]);
        }
    }
    return shown;
}

/* More pods, by a setting that is valid whatever else the manifests say. */
static StarterPolicy example_policy(const Spec *spec, const WorkloadSpec *workload)
{
    const ScalingRange *range = &workload->range;
    const AutoscalerSetting least = autoscaler_setting(spec, workload, SETTING_MIN_REPLICAS),
                            most = autoscaler_setting(spec, workload, SETTING_MAX_REPLICAS),
                            target = autoscaler_setting(spec, workload, SETTING_TARGET);
    if (most.path && range->min >= range->max) {
        return (StarterPolicy){"larger", "lets it add pods", most.path, MAX(2.0 * range->min, 1)};
    }
    if (least.path) {
        return (StarterPolicy){"warm", "keeps more pods ready", least.path,
                               CLAMP(2.0 * least.value, 1, most.path ? most.value : range->max)};
    }
    if (target.path && !target.unit) {
        return (StarterPolicy){"eager", "adds pods sooner", target.path, ceil(target.value / 2)};
    }
    return (StarterPolicy){"more", "more pods", "deployment.replicas", MAX(2.0 * workload->replicas, 2)};
}

/* --out is the file, or its folder. */
static char *scenario_path(const char *out)
{
    if (!out) {
        return g_strdup(SCENARIO_FILE);
    }
    const char *lead = out[0] == '-' ? "./" : ""; /* or it would pass for a flag */
    g_autofree char *path =
        scenario_file_is_lua(out) ? g_strdup(out) : g_build_filename(out, SCENARIO_FILE, NULL);
    return g_strconcat(lead, path, NULL);
}

static bool check_operands(char **operands, GError **error)
{
    for (; *operands; operands++) {
        if (scenario_file_is_lua(*operands)) {
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                        "%s: this is a scenario, expected manifests; to name the new scenario, use --out",
                        *operands);
            return false;
        }
    }
    return true;
}

static bool check_out(const char *out, GError **error)
{
    if (out && g_regex_match_simple("\\.(ya?ml|json)$", out, G_REGEX_RAW | G_REGEX_CASELESS, 0) &&
        !g_file_test(out, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--out: found \"%s\", expected a folder or a name that ends in .lua, since init writes a "
                    "scenario",
                    out);
        return false;
    }
    return true;
}

/* A scenario is UTF-8 text, and holds these paths. */
static bool check_nameable(char **manifests, GError **error)
{
    for (; *manifests; manifests++) {
        if (!g_utf8_validate(*manifests, -1, NULL)) {
            g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                        "%s: this path is not UTF-8 text, so a scenario cannot name it; rename it",
                        *manifests);
            return false;
        }
    }
    return true;
}

/* As `check` does, so that no scenario is left that does not run. */
static bool check_written(const char *path, GError **error)
{
    char *files[] = {(char *)path, NULL};
    g_auto(Outcome) unused = outcome_new();
    const bool fine = command_check(&(Options){.inputs.files = files, .json = true}, &unused, error);
    g_prefix_error(error, "init: nothing was written, as the scenario would not run: ");
    return fine;
}

static bool write_starter(Starter starter, const Options *options, const GString *piped, Outcome *outcome,
                          GError **error)
{
    g_autofree char *folder = g_path_get_dirname(starter.path);
    g_autofree char *copy =
        g_strdup_printf("%.*s-manifests.yaml", (int)(strlen(starter.path) - strlen(".lua")), starter.path);
    g_autofree char *for_editors =
        g_build_filename(g_str_equal(folder, ".") ? "" : folder, ANNOTATIONS_FILE, NULL);
    starter.copy = piped->len > 0 ? copy : NULL;
    starter.annotations = new_files_name_is_free(for_editors, NULL) ? for_editors : NULL;
    g_autofree char *copied = g_strconcat(COPY_HEADING, piped->str, NULL);
    g_auto(NewFiles) files = new_files_begin();
    if (!file_set_make_folder(folder, error) ||
        (starter.copy && !new_files_write(&files, copy, copied, error))) {
        return false;
    }
    g_auto(GStrv) manifests = init_sources_paths(options->inputs.files, starter.copy, folder);
    if (!check_nameable(manifests, error)) {
        return false;
    }
    starter.manifests = manifests;
    g_autoptr(GString) scenario = starter_scenario(&starter);
    g_autofree char *annotations = annotations_text();
    if (!new_files_write(&files, starter.path, scenario->str, error) || !check_written(starter.path, error) ||
        (starter.annotations && !new_files_write(&files, for_editors, annotations, error))) {
        return false;
    }
    new_files_keep(&files);
    starter_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, &starter);
    return true;
}

bool command_init(const Options *options, Outcome *outcome, GError **error)
{
    g_autofree char *path = scenario_path(options->out);
    g_auto(InitSources) sources = {0};
    if (!check_out(options->out, error) || !check_operands(options->inputs.files, error) ||
        !new_files_name_is_free(path, error) || !init_sources_read(&sources, options->inputs.files, error)) {
        return false;
    }
    g_autoptr(Spec) spec = inputs_resolve(sources.inputs, NULL, error);
    if (!spec) {
        return false;
    }
    g_autoptr(Documents) documents = documents_copy(inputs_documents(sources.inputs));
    if (!documents_link(documents, error)) {
        return false;
    }
    g_autoptr(CallHints) hints = call_hints_find(spec, documents, sources.objects);
    g_autoptr(GPtrArray) shown = workloads_to_show(spec, hints);
    const WorkloadSpec *first = shown->pdata[0];
    Starter starter = {
        .spec = spec, .shown = shown, .hints = hints, .policy = example_policy(spec, first), .path = path};
    g_autofree char *aimed = g_strconcat(first->name, ":", starter.policy.path, NULL);
    if (spec->workload_count > 1) {
        starter.policy.path = aimed;
    }
    return write_starter(starter, options, sources.piped, outcome, error);
}
