/* A finding is raised where it should be, and is gone once its own fix is applied. These fail the test
 * otherwise. */
#pragma once

#include <criterion/criterion.h>

#include "test/support/small_run.h"

#define EXTERNAL(target) "{type: External, external: {metric: {name: m}, target: {" target "}}}"
#define PER_POD(value)                                                                                       \
    "{type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: " value "}}}"
#define OBJECT(kind, spec) "{apiVersion: v1, kind: " kind ", metadata: {name: team}, spec: {" spec "}}"
#define CLUSTER(autoscaler, pool)                                                                            \
    "cluster = { autoscaler = '" autoscaler "', pools = { { name = 'general', cpu = 4, memory = '16Gi', "    \
    "min = 1, initial = 1, boot = '90s', " pool " } } }"

typedef enum {
    IN_RUN,
    IN_CHECK,
} Where;

GPtrArray *findings_of(Where where, const SmallRun *run, char **settings);

const Finding *finding_with_code(const GPtrArray *findings, const char *code);

void spares(Where where, const SmallRun *run, char **settings, const char *code);

/* Returns the settings that the finding shows once its fixes have been tried. */
GStrv raises(Where where, const SmallRun *run, const char *code, FindingLevel level, const char *saying);

void cured_by_its_fix(Where where, const SmallRun *run, const char *code, FindingLevel level,
                      const char *saying);

/* For the fixes that no setting carries out. */
void cured_by(const SmallRun *cured, Where where, const SmallRun *run, const char *code, FindingLevel level,
              const char *saying);
