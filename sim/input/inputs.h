/* From files and options to a spec.
 *
 * Files are parsed once, into immutable documents. Resolving applies settings and defaults to them and
 * validates the outcome; it reads no file again and may run on several threads at once. */
#pragma once

#include "sim/input/documents.h"
#include "sim/input/trace/options.h"
#include "sim/spec/spec.h"

/* What the user typed. Lists end with NULL; anything may be NULL. */
typedef struct {
    char **files;     /* a scenario, manifests, folders, "-" */
    char *load;       /* a number, a curve expression or a trace file */
    TraceFlags trace; /* its `scale` multiplies every load, from a trace or not */
    char *workload;   /* the one to show, and the default for the load and the settings */
    char *duration;
    char **settings; /* PATH=VALUE */
    char **expects;  /* KEY=VALUE */
    char **policies; /* NAME=FILE */
    char *kubernetes;
    char *feature_gates;
    char **ignored;     /* [WORKLOAD:]WHAT of the gaps that are accepted */
    bool varied;        /* a study will change settings, which may open further gaps */
    bool only_modelled; /* set the withheld workloads aside, if that leaves any (gaps.h) */
} InputOptions;

/* A change to the inputs, to be compared with them. */
typedef struct {
    const char *name;
    const Value *settings;  /* a map of paths to values, applied in order */
    const Value *manifests; /* a list of objects that replace those of the same kind and name, or NULL */
    const Value *remove;    /* a list of "Kind/name", or NULL */
    const Value *events;    /* a list of further timed events, or NULL */
    double load_scale;      /* in place of --load-scale; 0 leaves that */
} Policy;

typedef struct Inputs Inputs;

/* The first is for a command that writes results: `opened` gets each file that is read. */
Inputs *inputs_open(const InputOptions *options, OpenedFiles *opened, GError **error);
Inputs *inputs_load(const InputOptions *options, GError **error);
void inputs_free(Inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

/* What is parsed already, as in a lesson. */
typedef struct {
    const Value *scenario; /* a map, whose `manifests` are not read */
    const Value *objects;  /* a list */
    const char *folder;    /* where its policies' files are looked for */
} InputValues;

/* `values`, unless NULL, stand in for the options' files. */
Inputs *inputs_from_values(const InputValues *values, const InputOptions *options, GError **error);

/* With the options applied. */
const Documents *inputs_documents(const Inputs *inputs);

/* --load-scale, or 1. The `load_scale` of each app in a spec includes it. */
double inputs_load_scale(const Inputs *inputs);

/* The scenario's by name, then those of the options. */
size_t inputs_policy_count(const Inputs *inputs);
const Policy *inputs_policy(const Inputs *inputs, size_t index);

/* `policy` may be NULL, for the inputs as they are. A load that had to be made up is the same under every
 * policy. The spec does not depend on `inputs` staying alive. */
Spec *inputs_resolve(const Inputs *inputs, const Policy *policy, GError **error);

/* Adds all that decides the spec of the inputs as they are: what the files and options say, and not where the
 * files lie. The policies are left out. */
void inputs_digest(const Inputs *inputs, GChecksum *sum);
