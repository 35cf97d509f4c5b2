/* What a live cluster says about its workloads: measurements from Prometheus, and manifests from kubectl.
 *
 * Both only read. Prometheus does the sums over pods, so a workload costs memory by its rows and not by its
 * pods: about 1.5 MB for 14 days. A value that Prometheus does not have is NAN and is named in the notes.
 * No message or note holds the token, a header's value or the URL's password. */
#pragma once

#include "sim/spec/observed.h"

#define COLLECT_TOKEN_VARIABLE "HPASIM_PROMETHEUS_TOKEN"

/* Only `url` and `since_s` are required. */
typedef struct {
    const char *url;            /* --prometheus: http or https, with any path prefix */
    const char *token_file;     /* --token-file; NULL: COLLECT_TOKEN_VARIABLE, if that is set */
    char *const *headers;       /* --header: "Name: value"; ends with NULL */
    const char *ca_file;        /* --ca-file */
    const char *cluster_label;  /* --cluster-label: NAME=VALUE, which every series must have */
    const char *namespace_name; /* of workloads that name none; NULL: "default" */
    /* --requests-query: PromQL for a workload's requests a second, in which $namespace, $workload and $window
     * are replaced; or just the name of a counter that has the labels `namespace` and `pod`. */
    const char *requests_query;
    double since_s;       /* the length of the period */
    int64_t until_unix_s; /* its end; 0: now */
} CollectOptions;

typedef struct LiveSource LiveSource;

/* Checks the options and asks the server a first question. NULL on failure: ERROR_INPUT for a bad option,
 * ERROR_SYSTEM for a server that cannot be reached or refuses. It keeps nothing of `options`. */
LiveSource *live_source_open(const CollectOptions *options, GError **error);
void live_source_close(LiveSource *collector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveSource, live_source_close)

/* The URL without its user and password, for output. */
const char *live_source_url(const LiveSource *collector);

typedef struct {
    const char *kind; /* "Deployment", "StatefulSet", "Rollout", or another owner of pods */
    const char *name;
    const char *namespace_name;    /* NULL or empty: that of the options */
    const char *const *containers; /* the names in its pod template; ends with NULL */
} CollectTarget;

/* Each is NAN if the container has no such series. */
typedef struct {
    double peak_memory_bytes; /* the largest working set in any pod at any scrape */
    double mean_cpu_cores;    /* in one pod */
    /* In whichever pod it is the busiest at each minute: the mean, and that of the highest five minutes. */
    double busiest_cpu_cores, peak_cpu_cores;
} MeasuredUse;

typedef struct {
    /* Dated. It has the CPU and the replicas, and its `readings` say where each series is from. Without a
     * request counter `series[OBSERVED_RPS]` and the latencies are NULL, and it is the CPU that the first and
     * last rows have. NULL if Prometheus has too little about the workload; `why_not` then says what. */
    Observed *observed;
    char *why_not;
    char *requests_from;     /* the counter's name or the query; NULL if there is none */
    MeasuredUse *containers; /* in the order of the target's; NULL without `observed` */
    double
        peak_pod_memory_bytes; /* the sum of the peaks of one pod's containers, injected ones too; or NAN */
    GPtrArray *notes;          /* sentences: gaps, the server's warnings, what was assumed */
    bool partial;              /* the server warned that an answer may lack data: propose nothing from it */
} Collected;

/* May run on several threads at once. NULL on failure: ERROR_SYSTEM if the server fails, ERROR_INPUT if it
 * refuses the requests query. */
Collected *live_source_fetch(LiveSource *collector, const CollectTarget *target, GError **error);
void collected_free(Collected *collected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Collected, collected_free)

/* The workloads of a namespace and the objects that bear on their scaling, from `kubectl get`: the JSON text
 * of one List, which reads as a manifest file. `namespace_name` and `context` may be NULL, for kubectl's own.
 * Kinds that may not be listed add a sentence to `notes`. NULL on failure, with ERROR_SYSTEM. */
char *collect_manifests(const char *namespace_name, const char *context, GPtrArray *notes, GError **error);
