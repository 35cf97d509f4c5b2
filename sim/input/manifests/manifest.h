/* One Kubernetes object that bears on scaling, and the table of such kinds.
 *
 * To model another kind, give it a row with a role and a `read` function: in manifest_kinds.c, or among the
 * kinds of its autoscaler (autoscaler_input.h). */
#pragma once

#include "sim/input/document/field.h"
#include "sim/spec/spec.h"

/* Priority classes are read first. The rest follow in this order, so each may rely on the roles above it. */
typedef enum {
    ROLE_WORKLOAD,
    ROLE_AUTOSCALER, /* manages the workload that it names */
    ROLE_NAMESPACED, /* applies to all pods of its namespace */
    ROLE_NODE_POOL,  /* describes nodes */
    ROLE_BUDGET,     /* selects pods by their labels */
    ROLE_DAEMON,     /* runs a pod on each node */
    ROLE_PRIORITY_CLASS,
    ROLE_CONFIG,     /* defaults for the kinds that name it */
    ROLE_ROUTING,    /* leads requests to pods; looked at only on the way to a workload that scales to zero */
    ROLE_UNMODELLED, /* a gap, or only an assumption (documents_gaps.h) */
} ManifestRole;

typedef struct Manifest Manifest;

/* Where an object is read to. */
typedef struct {
    Spec *spec;
    const Manifest *manifest;
    WorkloadSpec *workload; /* the one that it is, or manages */
    NamespaceSpec *home;    /* of a namespaced object; one that names none is read into each */
    GPtrArray *unmodelled;  /* names of its fields that bear on scaling and are left out */
    const Manifest *config; /* the object that its kind's `config` names, or NULL */
} Reading;

typedef struct {
    const char *name;
    const char *title;       /* for messages, where the name alone is unclear */
    const char *api_version; /* the one that `read` takes; objects of other groups are other kinds */
    ManifestRole role;
    void (*read)(Reading *reading, const Field *object);
    /* A new reference to the object in `api_version`. NULL: no other version is accepted. */
    const Value *(*convert)(const Field *object);
    const char *former_version; /* of another group, which `convert` takes too */
    const char *target_key;     /* ROLE_AUTOSCALER: the reference to its workload, under `spec` */
    const char *setting;        /* of a kind that autoscales: the prefix of the settings that reach it */
    /* Takes what follows that prefix. NULL: it is a path under `spec`. */
    void (*set)(Manifest *manifest, const char *path, const Field *setting);
    const char *config;      /* the name of the object of ROLE_CONFIG that holds its defaults */
    const char *consequence; /* ROLE_UNMODELLED: what leaving it out means */
    const char *only_named;  /* objects of other names are skipped */
    bool shares_name;        /* Kubernetes has a kind of this name too */
} ManifestKind;

/* Most objects of such a kind change nothing, so any version, name or namesake passes. */
static inline bool manifest_role_is_lenient(ManifestRole role)
{
    return role == ROLE_ROUTING || role == ROLE_UNMODELLED;
}

#define MANIFEST_NO_PODS "such pods use no node resources, quota or money"

/* Those that belong to no autoscaler. */
extern const ManifestKind BUILT_IN_KINDS[];
extern const size_t BUILT_IN_KIND_COUNT;

/* Stands for any other kind whose object bears on scaling by its shape. */
extern const ManifestKind OTHER_KIND;

/* The built-in ones, and then the autoscalers'. NULL past the last. */
const ManifestKind *manifest_kind_at(size_t index);

struct Manifest {
    const ManifestKind *kind;
    const Value *object;  /* in the kind's version. Settings replace it, but never its metadata */
    const Value *written; /* as the user has it */
    const char *name;
    const char *namespace_name; /* NULL matches any */
    char *label;                /* "Kind/name" */
    char *converted_from;       /* a version that Kubernetes no longer serves, or NULL */
    Manifest *template_owner;   /* of a workload: itself, or the Deployment that an Argo Rollout refers to */
};

/* NULL for a kind that does not bear on scaling, and after a mistake. */
Manifest *manifest_new(const Value *object, GError **error);
Manifest *manifest_copy(const Manifest *manifest);
void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* As it is written, also for OTHER_KIND. */
const char *manifest_kind_name(const Manifest *manifest);

Field manifest_field(const Manifest *manifest, GError **error);

/* Changes a path under the object's `spec`. Mistakes go to `setting`. */
void manifest_set(Manifest *manifest, const char *path, const Field *setting);

/* The first of them that settings with this prefix reach, or NULL. */
Manifest *manifest_with_setting(const GPtrArray *manifests, const char *prefix);

/* The entry of `ownerReferences` for the controller that made the object, or NULL. */
const Value *manifest_controller(const Manifest *manifest);

/* A required name: a DNS label, or with `dots` a DNS subdomain. "" after a mistake. */
const char *manifest_read_name(const Field *field, bool dots);

/* Lists the field as not modelled, if it is there and neither empty nor false. */
void reading_leave_out(Reading *reading, const Field *field);

/* Of an object or a pod template; NULL if it is not there as text. */
const char *manifest_annotation(const Value *object, const char *key);
