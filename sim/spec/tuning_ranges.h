/* The values of a workload's settings that `tune` searches by default, as its autoscaler lists them. */
#pragma once

#include "sim/spec/spec.h"

/* The numbers that follow, as an array and its length. */
#define STEPS(...) (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double)

typedef struct {
    char *path;          /* without the workload */
    GArray *steps;       /* of double, rising; NULL where there are `choices` */
    const char *unit;    /* follows each step; or NULL */
    const char *choices; /* a YAML list, in which null stands for today's */
    int today;           /* an index */
    char *target_of;     /* the metric, if it is one of several targets; or NULL */
} TuningRange;

struct TuningRanges {
    const Spec *spec;
    const WorkloadSpec *workload;
    GArray *list; /* of TuningRange */
};

/* Of TuningRange; empty if nothing autoscales the workload. */
GArray *tuning_ranges_of(const Spec *spec, const WorkloadSpec *workload);

/* `steps` rise. Today's value takes its place among them. */
void tuning_add_steps(TuningRanges *ranges, AutoscalerSetting today, const double *steps, size_t count);

/* Round numbers from a quarter of today's to four times it. */
void tuning_add_around(TuningRanges *ranges, AutoscalerSetting today);

/* The workload's SETTING_MIN_REPLICAS. */
void tuning_add_minimum(TuningRanges *ranges);

/* Three choices, with null in the middle. */
void tuning_add_choices(TuningRanges *ranges, const char *path, const char *choices);
