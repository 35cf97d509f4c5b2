#include "sim/serve/answers.h"

#include <math.h>

#include "sim/output/common/panels.h"
#include "sim/output/common/verdict.h"
#include "sim/output/explain/sync_screen.h"
#include "sim/output/formats/json_parts.h"
#include "sim/serve/play.h"
#include "sim/serve/sliders.h"
#include "sim/spec/snapshot.h"

enum {
    ROWS_MOST = 300, /* more would show little more, and keep the charts from following a slider */
    TEXT_WIDTH = 100,
};

static void add_subject(json_t *subjects, const char *title, const char *question)
{
    json_array_append_new(subjects, json_pack("{ss ss}", "title", title, "question", question));
}

json_t *answer_subjects(const Options *options, json_t *request, GError **error)
{
    g_auto(Play) first = {0};
    g_autoptr(GPtrArray) lessons =
        play_open(&first, options, request, error) ? lessons_built_in(error) : NULL;
    if (!lessons) {
        return NULL;
    }
    json_t *subjects = json_array();
    if (options->inputs.files) {
        g_autofree char *names = g_strjoinv(", ", options->inputs.files);
        g_autofree char *shown = g_filename_display_name(names);
        add_subject(subjects, "Your files", shown);
    }
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        add_subject(subjects, lesson->title, lesson->question);
    }
    return json_pack("{so si}", "subjects", subjects, "engine", (int)options->engine);
}

static json_t *target_column(Source source)
{
    g_autoptr(GArray) bands = g_array_new(FALSE, FALSE, sizeof(Band));
    panels_add_bands(bands, source);
    json_t *column = json_array();
    for (guint row = 0; row < source.workload->timeline->len; row++) {
        const double t_s = g_array_index(source.workload->timeline, Snapshot, row).t;
        double target = NAN;
        for (guint i = 0; i < bands->len; i++) {
            const Band *band = &g_array_index(bands, Band, i);
            target = band->from_s <= t_s && t_s <= band->to_s ? band->target : target;
        }
        json_array_append_new(column, json_number_or_null(target));
    }
    return column;
}

static json_t *timeline_by_column(Source source)
{
    const GArray *timeline = source.workload->timeline;
    json_t *columns = json_object();
    for (size_t c = 0; c < SNAPSHOT_COLUMN_COUNT; c++) {
        json_t *column = json_array();
        for (guint row = 0; row < timeline->len; row++) {
            const double stat = snapshot_get(&g_array_index(timeline, Snapshot, row), &SNAPSHOT_COLUMNS[c]);
            json_array_append_new(column, json_number_or_null(stat));
        }
        json_object_set_new(columns, SNAPSHOT_COLUMNS[c].name, column);
    }
    json_put(columns, "hpa_target", target_column(source));
    return columns;
}

static json_t *stats_of(const WorkloadResult *workload)
{
    return json_pack("{ss ss ss ss ss ss}", "p95 latency", format_duration(workload->latency.p95_s).text,
                     "Failed", verdict_failed_share(workload->failed, workload->requests).text, "Most pods",
                     format_number(workload->replicas_max).text, "Scale events",
                     format_number((double)(workload->scale_ups + workload->scale_downs)).text, "Pod hours",
                     format_number(workload->pod_hours).text, "Cost", format_money(workload->cost).text);
}

static void put_words(json_t *answer, const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *setting = verdict_setting(result);
    g_autofree char *sentence = g_strdup_printf("%s (%s)", verdict.sentence, setting);
    json_t *findings = json_array();
    for (guint i = 0; i < result->spec->not_modelled->len; i++) {
        const Unmodelled *gap = &g_array_index(result->spec->not_modelled, Unmodelled, i);
        g_autofree char *text =
            g_strdup_printf("not modelled, %s: %s (%s)", gap->workload, gap->what, gap->consequence);
        json_array_append_new(findings, json_text(text));
    }
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        g_autofree char *fix = finding_fix_text(finding);
        g_autofree char *text =
            g_strdup_printf("%s, %s: %s %s", finding_level_name(finding->level),
                            finding->workload ? finding->workload : "cluster", finding->message, fix);
        json_array_append_new(findings, json_text(text));
    }
    json_object_update_new(answer, json_pack("{ss so so so}", "word", verdict.word, "verdict",
                                             json_text(sentence), "findings", findings, "assumptions",
                                             json_sentences(result->assumptions)));
}

static void put_controls(json_t *answer, const Play *play)
{
    const Spec *spec = play->spec;
    json_t *names = json_array();
    for (size_t i = 0; i < spec->workload_count; i++) {
        json_array_append_new(names, json_text(spec->workloads[i].name));
    }
    json_object_update_new(answer, json_pack("{so sI so sf sf}", "workloads", names, "workload",
                                             (json_int_t)play->workload, "sliders",
                                             sliders_describe(play->written, play->workload), "duration_s",
                                             time_to_s(spec->duration_ms), "sync_s",
                                             time_to_s(spec->control.hpa.sync_period_ms)));
}

json_t *answer_run(const Options *options, json_t *request, GError **error)
{
    g_auto(Play) play = {0};
    g_autofree char *yaml = play_open(&play, options, request, error) ? play_yaml(&play, error) : NULL;
    if (!yaml) {
        return NULL;
    }
    const RecordOptions plan = {.engine = play.engine,
                                .seed = play.seed,
                                .findings = true,
                                .timeline = true,
                                .sample_ms =
                                    ((play.spec->duration_ms / SECOND_MS - 1) / ROWS_MOST + 1) * SECOND_MS};
    g_autoptr(Result) result = result_of_run(play.spec, &plan, error);
    if (!result) {
        return NULL;
    }
    const Policy sliders = {.name = "sliders", .settings = play.settings};
    fixes_try(result, &(RunSource){play.inputs, &sliders, play.engine}, FIXES_QUICK);
    const WorkloadResult *workload = &result->workloads[play.workload];
    g_autofree char *command = play_command(&play, result->engine);
    json_t *answer = json_pack("{so so so so}", "stats", stats_of(workload), "timeline",
                               timeline_by_column((Source){result, workload}), "yaml", json_text(yaml),
                               "command", json_text(command));
    put_words(answer, result);
    put_controls(answer, &play);
    return answer;
}

json_t *answer_moment(const Options *options, json_t *request, GError **error)
{
    g_auto(Play) play = {0};
    if (!play_open(&play, options, request, error)) {
        return NULL;
    }
    const json_t *at = json_object_get(request, "at_s");
    const double at_s = json_number_value(at);
    if (!json_is_number(at) || at_s < 0 || at_s > time_to_s(play.spec->duration_ms)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "at_s: expected seconds within the run");
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    const bool drawn = sync_screen_explain(&(Screen){.text = text, .style.width = TEXT_WIDTH}, play.spec,
                                           run_choose_engine(play.spec, play.engine), play.seed,
                                           play.workload, llround(at_s * SECOND_MS), error);
    return drawn ? json_pack("{so}", "text", json_text(text->str)) : NULL;
}
