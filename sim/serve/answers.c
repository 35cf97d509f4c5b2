#include "sim/serve/answers.h"

#include <math.h>

#include "sim/output/common/stat_text.h"
#include "sim/output/common/verdict.h"
#include "sim/output/explain/sync_screen.h"
#include "sim/output/page/playback_json.h"
#include "sim/serve/controls.h"
#include "sim/serve/takeaway.h"
#include "sim/study/fixes.h"

enum {
    TEXT_WIDTH = 100
};

/* Those that a verdict is about are of the whole run, and the others name their workload. */
static json_t *json_of_stats(const Result *result, const WorkloadResult *workload)
{
    const bool several = result->workload_count > 1;
    g_autofree char *replicas = g_strconcat("Most replicas", several ? " of " : NULL, workload->name, NULL);
    g_autofree char *events = g_strconcat("Scale events", several ? " of " : NULL, workload->name, NULL);
    return json_pack("{ss ss ss ss ss}", several ? "p95 in all" : "p95",
                     format_duration(result->latency.p95_s).text, several ? "Failed in all" : "Failed",
                     verdict_failed_share(result->failed, result->requests).text,
                     several ? "A month in all" : "A month",
                     format_money(cost_per_month(result->cost, result->duration_s)).text, replicas,
                     format_number(workload->replicas_max).text, events,
                     format_number((double)(workload->scale_ups + workload->scale_downs)).text);
}

static json_t *json_of_expectations(const Result *result)
{
    json_t *list = json_array();
    for (guint i = 0; i < result->expectations->len; i++) {
        const Expectation *expectation = &g_array_index(result->expectations, Expectation, i);
        g_autofree char *subject = verdict_expectation_subject(expectation);
        json_array_append_new(list,
                              json_pack("{so ss ss ss}", "subject", json_text(subject), "value",
                                        verdict_expectation_value(expectation).text, "limit",
                                        format_stat(expectation->kind, expectation->limit).text, "outcome",
                                        expectation->unknown ? "unknown"
                                        : expectation->met   ? "met"
                                                             : "missed"));
    }
    return list;
}

static json_t *json_of_workload_names(const Spec *spec)
{
    json_t *names = json_array();
    for (size_t i = 0; i < spec->workload_count; i++) {
        json_array_append_new(names, json_text(spec->workloads[i].name));
    }
    return names;
}

json_t *answer_run(const Play *play, const json_t *request G_GNUC_UNUSED, GError **error)
{
    const RecordOptions options =
        playback_record_options(&play->spec->workloads[play->workload], play->engine, play->seed);
    g_autofree char *yaml = takeaway_yaml(play, error);
    g_autoptr(Result) result = yaml ? result_of_run(play->spec, &options, error) : NULL;
    if (!result) {
        return NULL;
    }
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *setting = verdict_setting(result);
    g_autofree char *command = takeaway_command(play, result->engine);
    json_t *answer = json_object();
    json_put(answer, "word", json_text(verdict.word));
    json_put(answer, "verdict", json_text(verdict.sentence));
    json_put(answer, "setting", json_text(setting));
    json_put(answer, "stats", json_of_stats(result, &result->workloads[play->workload]));
    json_put(answer, "expectations", json_of_expectations(result));
    json_put(answer, "workloads", json_of_workload_names(play->spec));
    json_put(answer, "controls",
             controls_describe(
                 &(ControlsOf){play->written, play->spec, play->workload, inputs_load_scale(play->inputs)}));
    json_put(answer, "playback", json_of_playback(result, 0));
    json_put(answer, "yaml", json_text(yaml));
    json_put(answer, "command", json_text(command));
    json_put(answer, "command_note", json_text(takeaway_command_note(play)));
    return answer;
}

static json_t *json_of_finding(const Finding *finding)
{
    json_t *settings = json_array();
    for (char **setting = finding->settings; setting && *setting; setting++) {
        json_array_append_new(settings, json_text(*setting));
    }
    const FixRun *run = finding->tried;
    g_autofree char *tried =
        run ? g_strdup_printf("With it, p95 is %s and %s fail.", format_duration(run->p95_s).text,
                              format_stat(STAT_FAILED, run->failed_share).text)
            : NULL;
    return json_pack("{ss ss so so so so so so sb}", "code", finding->code, "level",
                     finding_level_name(finding->level), "workload", json_text(finding->workload), "message",
                     json_text(finding->message), "follows",
                     json_text(finding->caused_by ? finding->caused_by->code : NULL), "fix",
                     json_text(finding->fix), "settings", settings, "tried", json_text(tried), "untried",
                     finding->fix_state == FIX_UNTRIED && finding_likeliest_fix(finding));
}

json_t *answer_advice(const Play *play, const json_t *request, GError **error)
{
    const RecordOptions options = {.engine = play->engine, .seed = play->seed, .findings = true};
    g_autoptr(Result) result = result_of_run(play->spec, &options, error);
    if (!result) {
        return NULL;
    }
    const bool all = json_is_true(json_object_get(request, "all_fixes"));
    fixes_try(result, &(RunSource){play->inputs, &play->policy, play->engine}, all ? FIXES_ALL : FIXES_QUICK);
    json_t *gaps = json_array(), *findings = json_array();
    for (guint i = 0; i < play->spec->not_modelled->len; i++) {
        const Unmodelled *gap = &g_array_index(play->spec->not_modelled, Unmodelled, i);
        g_autofree char *text = g_strdup_printf("%s: %s (%s)", gap->workload, gap->what, gap->consequence);
        json_array_append_new(gaps, json_text(text));
    }
    for (guint i = 0; i < result->findings->len; i++) {
        json_array_append_new(findings, json_of_finding(result->findings->pdata[i]));
    }
    return json_pack("{so so}", "not_modelled", gaps, "findings", findings);
}

json_t *answer_moment(const Play *play, const json_t *request, GError **error)
{
    const json_t *at = json_object_get(request, "at_s");
    const double at_s = json_number_value(at);
    if (!json_is_number(at) || at_s < 0 || at_s > time_to_s(play->spec->duration_ms)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "at_s: expected seconds within the run");
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    const bool drawn = sync_screen_explain(&(Screen){.text = text, .style.width = TEXT_WIDTH}, play->spec,
                                           run_choose_engine(play->spec, play->engine), play->seed,
                                           play->workload, llround(at_s * SECOND_MS), error);
    return drawn ? json_pack("{so}", "text", json_text(text->str)) : NULL;
}
