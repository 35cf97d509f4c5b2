#include <string.h>

#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/verdict.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/formats/plain_text.h"
#include "sim/output/run/chart.h"
#include "sim/output/run/run_output.h"
#include "sim/output/run/story.h"
#include "sim/output/run/tiers_screen.h"
#include "sim/output/run/zero_text.h"
#include "sim/spec/services.h"

enum {
    VALUE_COLUMN = 13,
    CHART_WORKLOADS_MOST = 8,
    /* What the short screen holds does not depend on the terminal. */
    SCREEN_LINES = 40,
    SCREEN_WIDTH = 100,
    ASSUMPTIONS_LEAST = 3,
    ASSUMPTIONS_FRAME_LINES = 3, /* a gap, the heading and the last line */
};

/* How many of each are shown. */
typedef struct {
    size_t stories, effects, workloads, expectations;
    bool chart;
    ChartHeight chart_height;
} Layout;

static const Layout FULL_LAYOUT = {3, 6, SIZE_MAX, SIZE_MAX, true, CHART_TALL};

/* The short screen takes the first that fits, or else the last. */
static const Layout SHORT_LAYOUTS[] = {
    {2, 4, 10, 8, true, CHART_TALL}, {2, 3, 10, 4, true, CHART_LOW}, {1, 3, 10, 4, true, CHART_LOW},
    {1, 2, 6, 3, true, CHART_LOW},   {1, 1, 4, 2, true, CHART_LOW},  {1, 0, 4, 2, true, CHART_LOW},
    {1, 2, 4, 2, false, CHART_LOW},
};

typedef struct {
    size_t findings, workloads, dependencies, at_zero, expectations;
    bool chart, assumptions;
} LeftOff;

static void draw_fact(Screen *screen, const char *label, const GString *value)
{
    if (value->len > 0) {
        screen_row(screen, STYLE_PLAIN, label, VALUE_COLUMN, "%s", value->str);
    }
}

static void append_count(GString *text, double count, const char *phrase)
{
    if (count > 0) {
        g_string_append_printf(text, "%s%s %s", text->len > 0 ? ", " : "", format_number(count).text, phrase);
    }
}

static ShortText replica_range(const WorkloadResult *workload)
{
    ShortText range;
    if (workload->replicas_min == workload->replicas_max) {
        g_snprintf(range.text, sizeof range.text, "%d", workload->replicas_min);
    } else {
        g_snprintf(range.text, sizeof range.text, "%d to %d", workload->replicas_min, workload->replicas_max);
    }
    return range;
}

static void draw_requests(Screen *screen, const WorkloadResult *workload)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_count(text, workload->served, "served");
    for (size_t i = 0; i < FAILURE_KINDS; i++) {
        append_count(text, workload->failed_by[i], FAILURE_NAMES[i].phrase);
    }
    append_count(text, workload->unfinished, "unfinished");
    append_count(text, workload->interrupted, "interrupted and put back");
    if (workload->is_queue && workload->backlog_max > 0) {
        g_string_append_printf(text, "; a backlog of up to %s", format_number(workload->backlog_max).text);
    }
    draw_fact(screen, workload->is_queue ? "jobs" : "requests", text);
    const Latency *latency = &workload->latency;
    if (!isnan(latency->p50_s)) {
        g_string_printf(text, "p50 %s, p95 %s, p99 %s", format_duration(latency->p50_s).text,
                        format_duration(latency->p95_s).text, format_duration(latency->p99_s).text);
        draw_fact(screen, "latency", text);
    }
}

static void draw_recommendations(Screen *screen, const GArray *recommendations)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; recommendations && i < recommendations->len; i++) {
        const VpaRecommendation *item = &g_array_index(recommendations, VpaRecommendation, i);
        const int64_t *target = item->target.of;
        g_string_append_printf(text, "%s for %s:", i == 0 ? "recommends" : ";", item->container);
        if (target[RESOURCE_CPU] != RESOURCE_UNSET) {
            g_string_append_printf(text, " cpu %s", format_cores((double)target[RESOURCE_CPU] / 1000).text);
        }
        if (target[RESOURCE_MEMORY] != RESOURCE_UNSET) {
            g_string_append_printf(text, " memory %s", format_bytes((double)target[RESOURCE_MEMORY]).text);
        }
    }
    draw_fact(screen, "VPA", text);
}

static void draw_pods(Screen *screen, const WorkloadResult *workload)
{
    g_autoptr(GString) text = g_string_new(replica_range(workload).text);
    if (workload->replicas_min != workload->replicas_max) {
        g_string_append_printf(text, ", %s on average; %" G_GINT64_FORMAT " up, %" G_GINT64_FORMAT " down",
                               format_number(workload->replicas_mean).text, workload->scale_ups,
                               workload->scale_downs);
    }
    g_string_append_printf(text, "; %s pod-hours", format_number(workload->pod_hours).text);
    draw_fact(screen, "replicas", text);
    g_string_truncate(text, 0);
    append_count(text, (double)workload->restarts, "restarted");
    append_count(text, (double)workload->oom_kills, "killed for memory");
    append_count(text, (double)workload->evictions, "evicted");
    append_count(text, workload->zero.possible ? 0 : (double)workload->wakes, "activated from zero");
    append_count(text, (double)workload->vpa_evictions, "evicted by the VPA");
    append_count(text, (double)workload->vpa_resizes, "resized in place");
    draw_fact(screen, "pods", text);
    draw_recommendations(screen, workload->recommendations);
}

static void draw_zero(Screen *screen, const Result *result, const WorkloadResult *workload)
{
    g_autofree char *name =
        result->workload_count > 1 ? g_strconcat(workload->name, ": ", NULL) : g_strdup("");
    g_autofree char *summary = zero_text_summary(workload, result->duration_s);
    g_autofree char *slowest = zero_text_slowest_activation(&workload->zero);
    screen_row(screen, STYLE_PLAIN, "at zero", VALUE_COLUMN, "%s%s", name, summary);
    if (slowest) {
        screen_row(screen, STYLE_PLAIN, "activation", VALUE_COLUMN, "%s%s", name, slowest);
    }
}

/* Returns how many it left off. */
static size_t draw_zero_workloads(Screen *screen, const Result *result, const GPtrArray *ranked, size_t most)
{
    size_t count = 0;
    for (size_t i = 0; i < ranked->len; i++) {
        const WorkloadResult *workload = ranked->pdata[i];
        if (workload->zero.possible && count++ < most) {
            draw_zero(screen, result, workload);
        }
    }
    return count - MIN(count, most);
}

static const char *const STAT_HEADINGS[] = {"requests", "failed", "p95", "replicas", "up", "down", "cost"};

static void add_stat_headings(Table *table)
{
    for (size_t i = 0; i < G_N_ELEMENTS(STAT_HEADINGS); i++) {
        table_add_heading(table, STAT_HEADINGS[i]);
    }
}

static void add_traffic_cells(Table *table, double requests, double failed, double p95_s)
{
    table_add(table, STYLE_PLAIN, "%s", format_number(requests).text);
    table_add(table, failed > 0 ? STYLE_BAD : STYLE_PLAIN, "%s", verdict_failed_share(failed, requests).text);
    table_add(table, STYLE_PLAIN, "%s", format_duration(p95_s).text);
}

static void add_workload_cells(Table *table, const WorkloadResult *workload)
{
    add_traffic_cells(table, workload->requests, workload->failed, workload->latency.p95_s);
    table_add(table, STYLE_PLAIN, "%s", replica_range(workload).text);
    table_add(table, STYLE_PLAIN, "%" G_GINT64_FORMAT, workload->scale_ups);
    table_add(table, STYLE_PLAIN, "%" G_GINT64_FORMAT, workload->scale_downs);
    table_add(table, STYLE_PLAIN, "%s", format_money(workload->cost).text);
}

/* Returns how many workloads it shows, like the next. */
static size_t draw_workload_table(Screen *screen, const GPtrArray *ranked, size_t most)
{
    const size_t shown = MIN(ranked->len, most);
    g_autoptr(Table) table = table_new("lrrrrrrr");
    g_autofree char *part = g_strdup_printf("worst %zu of %u", shown, ranked->len);
    table_add_heading(table, shown < ranked->len ? part : "workload");
    add_stat_headings(table);
    for (size_t i = 0; i < shown; i++) {
        const WorkloadResult *workload = ranked->pdata[i];
        table_add(table, STYLE_PLAIN, "%s", workload->name);
        add_workload_cells(table, workload);
    }
    table_draw(table, screen);
    return shown;
}

static size_t draw_tier_table(Screen *screen, const Result *result, const GPtrArray *ranked, size_t most)
{
    static const char COLUMNS[] = "lrrrrrrrr";
    g_autoptr(GArray) lines = tiers_tree(result, ranked, most);
    g_autoptr(Table) table = table_new(COLUMNS);
    table_add_heading(table, "tier");
    table_add_heading(table, "of caller's time");
    add_stat_headings(table);
    size_t shown = 0;
    for (guint i = 0; i < lines->len; i++) {
        const TierLine *line = &g_array_index(lines, TierLine, i);
        tiers_add_cells(table, result, line);
        if (!line->repeated && line->service < result->workload_count) {
            add_workload_cells(table, &result->workloads[line->service]);
            shown++;
        } else if (!line->repeated) {
            const DependencyResult *dependency =
                &result->dependencies[line->service - result->workload_count];
            add_traffic_cells(table, dependency->requests, dependency->failed, dependency->latency.p95_s);
        }
        while (table->spans->len % strlen(COLUMNS) != 0) {
            table_add(table, STYLE_PLAIN, "%s", "");
        }
    }
    table_draw(table, screen);
    return shown;
}

static void draw_nodes(Screen *screen, const Result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%d at most, %d at the end; %s node-hours", result->nodes_max, result->nodes_final,
                    format_number(result->node_hours).text);
    draw_fact(screen, "nodes", text);
}

/* Those that were missed come first. */
static void draw_expectations(Screen *screen, const GArray *expectations, size_t most)
{
    size_t shown = 0;
    for (int met = 0; met <= 1; met++) {
        for (size_t i = 0; i < expectations->len && shown < most; i++) {
            const Expectation *item = &g_array_index(expectations, Expectation, i);
            if (item->met != met) {
                continue;
            }
            g_autofree char *subject = verdict_expectation_subject(item);
            g_autofree char *noise = item->within_noise ? verdict_noise(item) : NULL;
            screen_row(screen,
                       met             ? STYLE_GOOD
                       : item->unknown ? STYLE_WARNING
                                       : STYLE_BAD,
                       met             ? "met"
                       : item->unknown ? "unknown"
                                       : "missed",
                       VALUE_COLUMN, "%s: %s, limit %s%s%s", subject, verdict_expectation_value(item).text,
                       format_stat(item->kind, item->limit).text, noise ? "; " : "", noise ? noise : "");
            shown++;
        }
    }
}

bool run_screen_has_chart(const Spec *spec)
{
    const size_t rivals = spec_has_calls(spec) ? verdict_front_door_count(spec) : spec->workload_count;
    return spec->picked || (rivals > 0 && rivals <= CHART_WORKLOADS_MOST);
}

static void draw_verdict(Screen *screen, const Result *result)
{
    g_auto(Verdict) verdict = verdict_of_result(result);
    g_autofree char *worst = verdict_worst_stretch(result);
    screen_verdict(screen, verdict.style, verdict.word, verdict.sentence);
    if (worst) {
        screen_wrap(screen, STYLE_PLAIN, (int)strlen(verdict.word) + 2, "%s", worst);
    }
    gaps_draw(screen, result->spec->not_modelled);
}

static LeftOff draw_stats(Screen *screen, const Result *result, const GPtrArray *ranked, const Layout *layout)
{
    g_autofree char *setting = verdict_setting(result);
    size_t shown = ranked->len;
    screen_heading(screen, "%s, seed %" G_GUINT64_FORMAT, setting, result->seed);
    if (ranked->len < result->workload_count) {
        screen_wrap(screen, STYLE_PLAIN, 2, "Of these, %s is shown; the verdict is on all.",
                    result->spec->picked);
    }
    if (ranked->len == 1) {
        draw_requests(screen, ranked->pdata[0]);
        tiers_draw_latency(screen, ranked->pdata[0], VALUE_COLUMN);
        draw_pods(screen, ranked->pdata[0]);
    } else if (spec_has_calls(result->spec)) {
        shown = draw_tier_table(screen, result, ranked, layout->workloads);
    } else {
        shown = draw_workload_table(screen, ranked, layout->workloads);
    }
    const size_t dependencies = tiers_draw_dependencies(screen, result, layout->workloads / 3, VALUE_COLUMN);
    waterfall_draw_worst(screen, result, VALUE_COLUMN);
    const size_t at_zero = draw_zero_workloads(screen, result, ranked, layout->workloads / 3);
    if (result->spec->cluster.present) {
        draw_nodes(screen, result);
    }
    const size_t bounds = MIN(result->expectations->len, layout->expectations);
    draw_expectations(screen, result->expectations, bounds);
    return (LeftOff){.workloads = ranked->len - shown,
                     .dependencies = dependencies,
                     .at_zero = at_zero,
                     .expectations = result->expectations->len - bounds};
}

static void draw_chart(Screen *screen, const Result *result, const GPtrArray *ranked, ChartHeight height)
{
    const WorkloadResult *charted = ranked->len > 1 ? verdict_worst_front_door(result) : ranked->pdata[0];
    if (ranked->len > 1 && spec_has_calls(result->spec) && verdict_front_door_count(result->spec) == 1) {
        screen_heading(screen, "%s, the front door", charted->name);
    } else if (ranked->len > 1) {
        screen_heading(screen, "%s, %s %s", charted->name,
                       spec_has_calls(result->spec) ? "the front door that" : "which",
                       g_strcmp0(verdict_missing_workload(result), charted->name) == 0 ? "missed"
                                                                                       : "fared worst");
    } else {
        screen_gap(screen);
    }
    chart_draw(screen, result, charted, height);
}

/* All but the assumptions. */
static LeftOff draw_body(Screen *screen, const Result *result, const Layout *layout)
{
    g_autoptr(GPtrArray) ranked = verdict_rank_workloads(result);
    const bool has_chart = !screen->document && run_screen_has_chart(result->spec); /* a page has the plot */
    draw_verdict(screen, result);
    g_autoptr(GPtrArray) told =
        story_draw(screen, result, (StoryLayout){layout->stories, layout->effects, VALUE_COLUMN});
    LeftOff left = draw_stats(screen, result, ranked, layout);
    screen_fold(screen);
    if (has_chart && layout->chart) {
        draw_chart(screen, result, ranked, layout->chart_height);
    }
    if (screen->style.full) {
        story_draw_all(screen, result->findings, result, told);
    }
    left.findings = result->findings->len - told->len;
    left.chart = has_chart && !layout->chart;
    return left;
}

/* A line that is too long for the terminal, such as a command, counts as several. */
static int lines_in(const GString *text)
{
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    int count = 0;
    for (size_t i = 0; lines[i] && lines[i + 1]; i++) {
        count += 1 + MAX(plain_text_width(lines[i]) - 1, 0) / SCREEN_WIDTH;
    }
    return count;
}

static int body_lines(const Result *result, const Layout *layout)
{
    g_autoptr(GString) text = g_string_new(NULL);
    draw_body(&(Screen){.text = text, .style.width = SCREEN_WIDTH}, result, layout);
    return lines_in(text);
}

static int assumption_lines(const Result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    screen_list(&(Screen){.text = text, .style.width = SCREEN_WIDTH}, "Assumptions", STYLE_FAINT,
                result->assumptions);
    return lines_in(text);
}

typedef struct {
    const Spec *spec;
    const char *workload; /* the one that is shown first, or NULL */
} Weighing;

/* Whatever names the workload that is shown first counts as being about its app. */
static int weight_of(const char *sentence, const Weighing *weighing)
{
    const AssumptionWeight weight = spec_weight_of(weighing->spec, sentence);
    const bool named = weighing->workload && strstr(sentence, weighing->workload);
    return weight == ASSUMPTION_ORDINARY && named ? ASSUMPTION_ABOUT_APP : (int)weight;
}

static int weightier_first(const void *a, const void *b, void *weighing)
{
    return weight_of(*(char *const *)b, weighing) - weight_of(*(char *const *)a, weighing);
}

/* One line for each of `lines` of them. */
static void draw_brief_assumptions(Screen *screen, const Result *result, int lines)
{
    g_autoptr(GPtrArray) ranked = verdict_rank_workloads(result);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, result->assumptions, NULL, NULL);
    Weighing weighing = {result->spec,
                         ranked->len > 0 ? ((const WorkloadResult *)ranked->pdata[0])->name : NULL};
    g_ptr_array_sort_with_data(sorted, weightier_first, &weighing);
    screen_heading(screen, "Assumptions");
    for (guint i = 0; i < MIN(sorted->len, (guint)lines); i++) {
        g_autofree char *start = plain_text_start(sorted->pdata[i], SCREEN_WIDTH - (int)strlen("  - "));
        screen_item(screen, STYLE_FAINT, start);
    }
}

static void draw_left_off(Screen *screen, const Result *result, const LeftOff *left)
{
    g_autoptr(GString) text = g_string_new(left->chart ? "the chart" : "");
    append_count(text, (double)left->findings, left->findings == 1 ? "more finding" : "more findings");
    append_count(text, (double)left->workloads, left->workloads == 1 ? "more workload" : "more workloads");
    append_count(text, (double)left->dependencies,
                 left->dependencies == 1 ? "more dependency" : "more dependencies");
    append_count(text, (double)left->at_zero, "more scaled to zero");
    append_count(text, (double)left->expectations, left->expectations == 1 ? "more bound" : "more bounds");
    if (left->assumptions) {
        g_string_append_printf(text, "%sall %s", text->len > 0 ? " and " : "",
                               format_count(result->assumptions->len, "assumption").text);
    }
    if (text->len > 0) {
        screen_wrap(screen, STYLE_FAINT, 0, "--full shows %s.", text->str);
    }
}

void run_screen_draw(Screen *screen, const Result *result)
{
    if (screen->style.full) {
        draw_body(screen, result, &FULL_LAYOUT);
        screen_list(screen, "Assumptions", STYLE_FAINT, result->assumptions);
        return;
    }
    const Layout *layout = NULL;
    int spare_lines = 0;
    for (size_t i = 0;
         i < G_N_ELEMENTS(SHORT_LAYOUTS) && spare_lines < ASSUMPTIONS_FRAME_LINES + ASSUMPTIONS_LEAST; i++) {
        layout = &SHORT_LAYOUTS[i];
        spare_lines = SCREEN_LINES - body_lines(result, layout);
    }
    LeftOff left = draw_body(screen, result, layout);
    if (assumption_lines(result) < MAX(spare_lines, 1)) {
        screen_list(screen, "Assumptions", STYLE_FAINT, result->assumptions);
    } else {
        left.assumptions = true;
        draw_brief_assumptions(screen, result, MAX(spare_lines - ASSUMPTIONS_FRAME_LINES, ASSUMPTIONS_LEAST));
    }
    draw_left_off(screen, result, &left);
}

void check_screen_draw(Screen *screen, const Spec *spec, const GPtrArray *findings, const GArray *gaps,
                       bool withheld)
{
    static const Verdict VERDICTS[] = {[LEVEL_ERROR] = {"BROKEN", STYLE_BAD, NULL},
                                       [LEVEL_WARNING] = {"WARNING", STYLE_WARNING, NULL},
                                       [LEVEL_INFO] = {"OK", STYLE_GOOD, NULL}};
    size_t autoscaled = 0;
    for (size_t i = 0; i < spec->workload_count; i++) {
        autoscaled += workload_is_autoscaled(&spec->workloads[i]);
    }
    const FindingLevel level = findings->len > 0 ? verdict_worst_finding(findings)->level : LEVEL_INFO;
    g_autofree char *sentence =
        g_strdup_printf("%s%zu workload%s, %zu autoscaled, checked for Kubernetes 1.%d: %u finding%s.",
                        level == LEVEL_ERROR ? "Autoscaling cannot work like this. " : "",
                        spec->workload_count, plural(spec->workload_count), autoscaled,
                        spec->kubernetes.minor, findings->len, plural(findings->len));
    g_autoptr(GString) text = g_string_new(sentence);
    gaps_append_summary(text, gaps);
    const Verdict verdict =
        withheld && level != LEVEL_ERROR ? (Verdict){VERDICT_UNKNOWN, STYLE_WARNING, NULL} : VERDICTS[level];
    screen_verdict(screen, verdict.style, verdict.word, text->str);
    gaps_draw(screen, gaps);
    story_draw_all(screen, findings, NULL, NULL);
}
