/* A finding: something in the manifests or in a run that the user should know, with the numbers behind it and
 * what to do. Codes are part of the public interface. */
#pragma once

#include "sim/spec/spec.h"

typedef enum {
    LEVEL_ERROR,   /* autoscaling cannot work like this */
    LEVEL_WARNING, /* it hurt in this run */
    LEVEL_INFO,
} FindingLevel;

/* Within a level, a workload's findings are in this order. */
typedef enum {
    ROLE_CAUSE,
    ROLE_SYMPTOM, /* it followed from an overload, and made that worse */
    ROLE_MINOR,   /* it accounts for few of the failures */
} FindingRole;

typedef struct {
    const char *code;
    FindingLevel level;
    FindingRole role;
    char *workload; /* NULL for the cluster as a whole */
    char *message;
    char *fix;
    char **settings; /* the fix as "PATH=VALUE", ending with NULL; empty where no setting does it */
} Finding;

const char *finding_level_name(FindingLevel level);

/* Those that show without a run, worst first: an array of Finding pointers that owns them. */
GPtrArray *findings_in_spec(const Spec *spec);
