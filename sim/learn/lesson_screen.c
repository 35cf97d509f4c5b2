#include "sim/learn/lesson_screen.h"

#include <math.h>

#include "sim/learn/run_table.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/run/chart.h"
#include "sim/spec/format.h"

enum {
    LIST_INDENT = 20
};

void lesson_screen_list(Screen *screen, const GPtrArray *lessons)
{
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        screen_put(screen, STYLE_PLAIN, "%2u  %s ", i + 1, lesson->name);
        screen_wrap(screen, STYLE_BOLD, LIST_INDENT, "%s", lesson->title);
        screen_wrap(screen, STYLE_PLAIN, LIST_INDENT, "%s", lesson->question);
    }
    screen_gap(screen);
    screen_wrap(screen, STYLE_PLAIN, 0, "Take one by its name or number: hpasim learn 1");
}

static void draw_text(Screen *screen, const char *text)
{
    g_auto(GStrv) paragraphs = telling_paragraphs(text);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_PLAIN, 0, "%s", *paragraph);
    }
}

static void draw_question(Screen *screen, const Lesson *lesson)
{
    screen_wrap(screen, STYLE_BOLD, 0, "%s", lesson->title);
    screen_wrap(screen, STYLE_PLAIN, 0, "%s", lesson->question);
}

static void draw_step(Screen *screen, const Telling *telling, size_t index)
{
    const LessonStep *step = &telling->lesson->steps[index];
    const RunView *run = &telling->steps[index].view;
    g_autofree char *heading = g_strdup_printf("%zu. %s", index + 1, step->title);
    g_autofree char *changes = telling_changes(step);
    screen_heading(screen, "%s", heading);
    if (changes) {
        screen_wrap(screen, STYLE_FAINT, 0, "%s", changes);
    }
    if (step->chart) {
        screen_gap(screen);
        chart_draw(screen, run->result, run->workload, CHART_TALL);
    }
    draw_text(screen, telling->steps[index].text);
    if (step->waterfall && run_worst_lag(run)) {
        screen_gap(screen);
        waterfall_draw(screen, run_worst_lag(run));
    }
    if (screen->style.full) {
        screen_list(screen, "Assumptions", STYLE_FAINT, run->result->assumptions);
    }
}

static void draw_manifests(Screen *screen, const char *yaml)
{
    screen_heading(screen, "Manifests");
    screen_code(screen, 0, yaml);
}

static void draw_tries(Screen *screen, const Lesson *lesson)
{
    if (lesson->try_count > 0) {
        screen_heading(screen, "Try it yourself");
    }
    for (size_t i = 0; i < lesson->try_count; i++) {
        g_auto(GStrv) paragraphs = telling_paragraphs(lesson->tries[i].text);
        g_autofree char *text = g_strjoinv(" ", paragraphs);
        screen_item(screen, STYLE_PLAIN, text);
        if (value_count(lesson->tries[i].settings) > 0) {
            g_autofree char *command = telling_command(lesson, &lesson->tries[i]);
            screen_code(screen, 4, command);
        }
    }
}

void lesson_screen_draw(Screen *screen, const Telling *telling)
{
    const Lesson *lesson = telling->lesson;
    draw_question(screen, lesson);
    draw_text(screen, lesson->intro);
    if (screen->style.full) {
        draw_manifests(screen, lesson->yaml);
    }
    for (size_t i = 0; i < lesson->step_count; i++) {
        draw_step(screen, telling, i);
    }
    if (telling->takeaway) {
        screen_heading(screen, "What to remember");
        draw_text(screen, telling->takeaway);
    }
    draw_tries(screen, lesson);
    if (!screen->style.full) {
        screen_gap(screen);
        screen_wrap(screen, STYLE_FAINT, 0, "--full adds the manifests and what each run assumes.");
    }
}

static void add_stats(Table *table, const char *label, const RunView *run)
{
    const WorkloadResult *workload = run->workload;
    const Episode *lag = run_worst_lag(run);
    table_add(table, STYLE_PLAIN, "%s", label);
    table_add(table, STYLE_PLAIN, "%s", format_duration(workload->latency.p95_s).text);
    table_add(table, STYLE_PLAIN, "%s",
              format_percent(workload->requests > 0 ? workload->failed / workload->requests : NAN).text);
    table_add(table, STYLE_PLAIN, "%s", format_duration(lag ? lag->lag_s : NAN).text);
    table_add(table, STYLE_PLAIN, "%d-%d", workload->replicas_min, workload->replicas_max);
    table_add(table, STYLE_PLAIN, "%s",
              format_number((double)(workload->scale_ups + workload->scale_downs)).text);
    table_add(table, STYLE_PLAIN, "%s", format_number((double)workload->restarts).text);
    table_add(table, STYLE_PLAIN, "%s", format_number(workload->pod_hours).text);
}

static void draw_stats(Screen *screen, const RunView *written, const RunView *changed)
{
    static const char *const HEADS[] = {"",     "p95",      "failed",   "worst lag",
                                        "pods", "scalings", "restarts", "pod-hours"};
    g_autoptr(Table) table = table_new("wrrrrrrr");
    for (size_t i = 0; i < G_N_ELEMENTS(HEADS); i++) {
        table_add_heading(table, HEADS[i]);
    }
    add_stats(table, "lesson", written);
    add_stats(table, "yours", changed);
    screen_gap(screen);
    table_draw(table, screen);
}

void lesson_screen_changed(Screen *screen, const Telling *written, const Telling *changed)
{
    draw_question(screen, changed->lesson);
    draw_text(screen,
              "The lesson's text may not hold under your changes, so each step shows its stats instead. "
              "What a step sets itself, shown under its title, wins over your changes.");
    if (screen->style.full) {
        draw_manifests(screen, written->lesson->yaml);
    }
    for (size_t i = 0; i < changed->lesson->step_count; i++) {
        const RunView *run = &changed->steps[i].view;
        draw_step(screen, changed, i);
        draw_stats(screen, &written->steps[i].view, run);
        for (guint k = 0; k < run->result->findings->len; k++) {
            const Finding *finding = run->result->findings->pdata[k];
            if (finding->level != LEVEL_INFO) {
                const bool named = finding->workload && run->result->workload_count > 1;
                screen_row(screen, STYLE_WARNING, finding->code, LIST_INDENT, "%s%s%s",
                           named ? finding->workload : "", named ? ": " : "", finding->message);
            }
        }
    }
}
