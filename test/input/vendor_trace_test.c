/* Exports of monitoring services, made up in the layouts of their API references. Unless a test says
 * otherwise they hold 100 requests a second for a minute, and then 300. JSON is written with single quotes.
 */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/trace_text.h"

#define DATADOG(query, first, second)                                                                        \
    "{'status':'ok','query':'" query "','series':[{'metric':'web.hits','scope':'service:web','interval':60," \
    "'pointlist':[[1709287200000.0," #first "],[1709287260000.0," #second "],[1709287320000.0,null]]}]}"
#define DATADOG_V2                                                                                           \
    "{'data':{'attributes':{'series':[{'group_tags':['service:web'],'query_index':0}],"                      \
    "'times':[1709287200000,1709287260000],'values':[[6000,18000]]}}}"
#define NRQL(key, first, second)                                                                             \
    "[{'beginTimeSeconds':1709287200,'endTimeSeconds':1709287260,'" key "':" #first "},"                     \
    "{'beginTimeSeconds':1709287260,'endTimeSeconds':1709287320,'" key "':" #second "}]"
#define POINT(start, end, value)                                                                             \
    "{'interval':{'startTime':'2024-03-01T10:0" #start ":00Z','endTime':'2024-03-01T10:0" #end               \
    ":00Z'},'value':{" value "}}"
#define GOOGLE(kind, type, points)                                                                           \
    "{'timeSeries':[{'metric':{'type':'a/request_count'},'resource':{'labels':{'service':'web'}},"           \
    "'metricKind':'" kind "','valueType':'" type "','points':[" points "]}]}"
#define EXPLORER                                                                                             \
    "TimeSeries ID,a-0,b-0\nproject_id,demo,demo\nservice,web,api\n"                                         \
    "Fri Mar 01 2024 06:00:00 GMT-0400 (Amazon Standard Time),75,25\n"                                       \
    "Fri Mar 01 2024 06:01:00 GMT-0400 (Amazon Standard Time),300,undefined\n"

static char *quoted(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

static void expect_rates(const char *file, TraceFlags flags, double first, double second, const char *words)
{
    g_autofree char *text = quoted(file);
    g_autoptr(Trace) trace = trace_from_text(text, flags);
    cr_expect(trace->starts_at_unix_s == MARCH_FIRST_AT_TEN && rate_at(trace, 0) == first &&
                  rate_at(trace, 60) == second && strstr(trace->reading, words),
              "%s\nin: %s", trace->reading, text);
}

static void expect_refused(const char *file, const char *words)
{
    g_autofree char *text = quoted(file);
    expect_trace_refused(text, NO_FLAGS, words);
}

Test(vendor_trace, every_export_gives_the_same_two_minutes)
{
    static const char *const FILES[] = {
        DATADOG("sum:web.hits{service:web}.as_count()", 6000, 18000),
        DATADOG("sum:web.hits{*} by {service}.as_count().rollup(sum, 60)", 6000, 18000),
        DATADOG("default_zero(sum:web.hits{*}.as_rate())", 100, 300),
        DATADOG("per_minute(sum:web.hits{*})", 6000, 18000),
        "query,group,time,value\nsum:web.hits{*}.as_count(),*,2024-03-01T10:00:00Z,6000\n"
        "sum:web.hits{*}.as_count(),*,2024-03-01T10:01:00Z,18000\n",
        NRQL("count", 6000, 18000),
        NRQL("rps", 100, 300),
        "{'data':{'actor':{'account':{'nrql':{'results':" NRQL("Requests per minute", 6000, 18000) "}}}}}",
        /* TIMESERIES 5 minutes SLIDE BY 1 minute */
        "[{'beginTimeSeconds':1709287200,'endTimeSeconds':1709287500,'count':30000,'average.duration':1},"
        "{'beginTimeSeconds':1709287260,'endTimeSeconds':1709287560,'count':90000,'average.duration':1}]",
        GOOGLE("DELTA", "INT64", POINT(1, 2, "'int64Value':'18000'") "," POINT(0, 1, "'int64Value':'6000'")),
        GOOGLE("GAUGE", "DOUBLE", POINT(1, 1, "'doubleValue':300") "," POINT(0, 0, "'doubleValue':100")),
        GOOGLE("CUMULATIVE", "DISTRIBUTION",
               POINT(0, 2, "'distributionValue':{'count':'24000'}") "," POINT(
                   0, 1, "'distributionValue':{'count':'6000'}") "," POINT(0, 0, "'distributionValue':{}")),
        EXPLORER,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        expect_rates(FILES[i], NO_FLAGS, 100, 300, "in 2m");
    }
}

Test(vendor_trace, values_that_the_file_does_not_explain_need_the_flag)
{
    static const char *const FILES[] = {
        DATADOG("sum:web.hits{*}", 6000, 18000),
        DATADOG("avg:web.hits{*}.as_count()", 6000, 18000),
        DATADOG("sum:web.hits{*}.as_rate() * 60", 6000, 18000),
        DATADOG("sum:web.hits{*}.as_count().rollup(avg, 60)", 6000, 18000),
        DATADOG("sum:web.errors{*}.as_count()", 6000, 18000),
        DATADOG_V2,
        NRQL("rate.count", 6000, 18000),
        NRQL("Requests", 6000, 18000),
        GOOGLE("DELTA", "DOUBLE", POINT(1, 2, "'doubleValue':18000") "," POINT(0, 1, "'doubleValue':6000")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        expect_refused(FILES[i], "--load-values");
        expect_rates(FILES[i], (TraceFlags){.values = "count"}, 100, 300, "per 1m");
    }
}

Test(vendor_trace, a_label_picks_a_series)
{
    expect_rates(EXPLORER, (TraceFlags){.column = "web"}, 75, 300, "a guess");
    expect_rates(EXPLORER, (TraceFlags){.column = "service=web"}, 75, 300, "service=\"web\"");
    expect_trace_refused(EXPLORER, (TraceFlags){.column = "we"}, "there is no column");
    expect_rates(DATADOG_V2, (TraceFlags){.column = "service:web", .values = "count"}, 100, 300, "web");
    const char *facets =
        "[{'facet':'web','beginTimeSeconds':1709287200,'endTimeSeconds':1709287260,'count':60},"
        "{'facet':'api','beginTimeSeconds':1709287200,'endTimeSeconds':1709287260,'count':600},"
        "{'facet':'web','beginTimeSeconds':1709287260,'endTimeSeconds':1709287320,'count':120}]";
    expect_rates(facets, NO_FLAGS, 11, 2, "its 2 series");
    expect_rates(facets, (TraceFlags){.column = "web"}, 1, 2, "web");
}

Test(vendor_trace, a_count_covers_the_interval_that_the_file_states)
{
    expect_rates(
        GOOGLE("DELTA", "INT64", POINT(5, 6, "'int64Value':'60'") "," POINT(0, 1, "'int64Value':'6000'")),
        (TraceFlags){.gaps = "zero"}, 100, 0, "a step of 1m");
}

#define PAGE(status, minute, more)                                                                           \
    "{'Id':'a','StatusCode':'" status "','Timestamps':['2024-03-01T10:0" #minute                             \
    ":00Z'],'Values':[6000]" more "}"

Test(vendor_trace, partial_answers_and_errors_are_named)
{
    expect_rates(
        "{'MetricDataResults':[" PAGE("PartialData", 1, "") "," PAGE(
            "PartialData", 0,
            ",'Messages':[{'Code':'A','Value':'few'}]") "],'Messages':[{'Code':'B','Value':'many'}]}",
        NO_FLAGS, 100, 100, "few (A); CloudWatch warned: many (B); it is partial (PartialData)");
    g_autofree char *pages =
        quoted("{'MetricDataResults':[" PAGE("PartialData", 1, "") "," PAGE("Complete", 0, "") "]}");
    g_autoptr(Trace) whole = trace_from_text(pages, NO_FLAGS);
    cr_expect_null(strstr(whole->reading, "partial"));
    expect_refused("{'errors':['Forbidden']}", "an error, not a trace: Forbidden");
    expect_refused("{'error':{'code':403,'message':'denied'}}", "denied");
    expect_refused("{'status':'error','res_type':'time_series','error':'bad query'}", "bad query");
    expect_refused("{'data':{'actor':{'account':{'nrql':null}}},'errors':[{'message':'NRQL Syntax'}]}",
                   "NRQL Syntax");
    expect_refused("{'data':{'actor':{'nrql':{'results':[{'count':5}]}}}}", "TIMESERIES");
    expect_refused(GOOGLE("delta", "INT64", POINT(0, 1, "'int64Value':'6'")), "metricKind");
    expect_refused("{'status':'ok','series':[]}", "matched no series");
}
