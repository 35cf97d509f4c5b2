/* What the pictures of a run and of a comparison share. They borrow the timelines, which must exist. */
#pragma once

#include "sim/output/formats/plot.h"

#define FIELD(name) offsetof(Snapshot, name)

/* Okabe and Ito's colours, which readers with any colour vision can tell apart. */
#define BLUE "#0072b2"
#define ORANGE "#e69f00"
#define GREEN "#009e73"
#define RED "#d55e00"
#define PURPLE "#cc79a7"
#define SKY "#56b4e9"
#define GREY "#52606d"

/* A workload in one run. */
typedef struct {
    const Result *result;
    const WorkloadResult *workload;
} RunView;

void panels_add(Panel *panel, RunView source, size_t field, const char *label, const char *colour,
                Stroke stroke);

/* The first metric of the workload's HPA in this version of the spec; NULL unless it has a usable one. */
const HpaMetric *panels_metric(const Spec *version, RunView source);

/* Appends a Band for each interval in which that metric's target and tolerance hold. */
void panels_add_bands(GArray *bands, RunView source);

/* Only a limit that this workload's own latency is held to; else NAN. */
double panels_p95_limit_s(RunView source);

/* A column for each of the workloads that fared worst; for a single one in a long run, the whole run and a
 * close-up. Returns the workload of each column. */
GPtrArray *panels_add_columns(Plot *plot, const Result *result);

/* For the caller to free. */
char *panels_subtitle(const Result *result, const char *remark);
