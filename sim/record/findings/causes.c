#include "sim/record/findings/causes.h"

#define DELAY_S 120.0   /* from a cause's end until its effect shows, at most */
#define LEAST_SHARE 0.5 /* of an effect's time, that must follow its cause */
#define MINOR_SHARE 0.1 /* of the failed requests */
#define HARMLESS_FAILED 1.0

/* A finding while its place is worked out. */
typedef struct Entry {
    Finding *finding;
    struct Entry *cause;
    bool left_out;
    double story_failed, story_start_s; /* over itself and all that it explains */
    bool minor;
    GPtrArray *symptoms; /* of Entry, or NULL */
} Entry;

static bool descends_from(const Entry *entry, const Entry *ancestor)
{
    while (entry && entry != ancestor) {
        entry = entry->cause;
    }
    return entry != NULL;
}

/* Only an overload may be told at first without the harm that it goes on to do. */
static bool is_severe_enough(const Finding *cause, const Finding *effect)
{
    return cause->level <= MIN(effect->level, LEVEL_WARNING) ||
           (cause->id == CODE_OVERLOADED && effect->level == LEVEL_WARNING);
}

/* The share of the effect that the cause accounts for. */
static double explained_share(const Entry *cause, const Entry *effect, uint32_t conditions)
{
    const Finding *from = cause->finding, *to = effect->finding;
    if (!(from->kind.brings & conditions) || cause->left_out || !is_severe_enough(from, to) ||
        descends_from(cause, effect)) {
        return 0;
    }
    return from->periods.count == 0 || to->periods.count == 0
               ? 1
               : periods_share_following(&to->periods, &from->periods, DELAY_S);
}

/* Of those that explain it equally, the first. */
static Entry *likeliest_cause(const GPtrArray *suspects, const Entry *effect, uint32_t conditions)
{
    Entry *likeliest = NULL;
    double most = 0;
    for (guint i = 0; conditions && i < suspects->len; i++) {
        const double share = explained_share(suspects->pdata[i], effect, conditions);
        if (share >= LEAST_SHARE && share > most) {
            likeliest = suspects->pdata[i];
            most = share;
        }
    }
    return likeliest;
}

static int compare(double one, double other)
{
    return (one > other) - (one < other);
}

static int by_code(const void *a, const void *b)
{
    return compare((*(Entry *const *)a)->finding->id, (*(Entry *const *)b)->finding->id);
}

static void link_workload(GPtrArray *own)
{
    g_ptr_array_sort(own, by_code);
    for (guint i = 0; i < own->len; i++) {
        Entry *entry = own->pdata[i];
        Entry *cause = likeliest_cause(own, entry, entry->finding->kind.yields);
        if (cause) {
            entry->left_out = true;
            cause->story_failed = MAX(cause->story_failed, entry->story_failed);
        }
    }
    for (guint i = 0; i < own->len; i++) {
        Entry *entry = own->pdata[i];
        entry->cause = entry->left_out ? NULL : likeliest_cause(own, entry, entry->finding->kind.follows);
        if (entry->cause) {
            entry->cause->finding->level = MIN(entry->cause->finding->level, entry->finding->level);
        }
    }
}

static void link_within_workloads(Entry *entries, guint count)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(own, &entries[i]);
        if (i + 1 == count ||
            g_strcmp0(entries[i].finding->workload, entries[i + 1].finding->workload) != 0) {
            link_workload(own);
            g_ptr_array_set_size(own, 0);
        }
    }
}

static void pass_harm_to_causes(Entry *entries, guint count)
{
    for (guint i = 0; i < count; i++) {
        for (Entry *cause = entries[i].cause; cause; cause = cause->cause) {
            cause->story_failed = MAX(cause->story_failed, entries[i].story_failed);
            cause->finding->level = MIN(cause->finding->level, entries[i].finding->level);
            cause->story_start_s = MIN(cause->story_start_s, entries[i].story_start_s);
        }
    }
}

static void add_setting(Fix *fix, const FixSetting *setting)
{
    for (guint i = 0; i < fix->settings->len; i++) {
        FixSetting *own = &g_array_index(fix->settings, FixSetting, i);
        if (g_str_equal(own->path, setting->path)) {
            own->more += own->more > 0 ? setting->more : 0;
            return;
        }
    }
    const FixSetting copy = {g_strdup(setting->path), g_strdup(setting->value), setting->today,
                             setting->more};
    g_array_append_val(fix->settings, copy);
}

/* One fault has one fix, which must do for every workload that it shows in. */
static void join_fault(Entry *leader, Entry *member)
{
    GPtrArray *fixes = leader->finding->fixes, *theirs = member->finding->fixes;
    member->cause = leader;
    leader->story_failed += member->story_failed;
    for (guint i = 0; i < MIN(fixes->len, theirs->len); i++) {
        const GArray *settings = ((const Fix *)theirs->pdata[i])->settings;
        for (guint k = 0; ((const Fix *)fixes->pdata[i])->settings->len > 0 && k < settings->len; k++) {
            add_setting(fixes->pdata[i], &g_array_index(settings, FixSetting, k));
        }
    }
    g_ptr_array_set_size(theirs, 0);
}

static int worst_first(const void *a, const void *b)
{
    const Entry *one = *(Entry *const *)a, *other = *(Entry *const *)b;
    const int by_level = compare(one->finding->level, other->finding->level);
    return by_level ? by_level : compare(other->story_failed, one->story_failed);
}

static void link_across_workloads(Entry *entries, guint count)
{
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GPtrArray) cluster_wide = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        if (!entries[i].left_out && !entries[i].cause && entries[i].finding->shared) {
            g_ptr_array_add(roots, &entries[i]);
        }
        if (entries[i].finding->kind.brings & CLUSTER_WIDE) {
            g_ptr_array_add(cluster_wide, &entries[i]);
        }
    }
    g_ptr_array_sort(roots, worst_first);
    g_autoptr(GHashTable) leaders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < roots->len; i++) {
        Entry *entry = roots->pdata[i];
        g_autofree char *fault = g_strjoin(" ", entry->finding->code, entry->finding->shared, NULL);
        Entry *leader = g_hash_table_lookup(leaders, fault);
        if (!leader) {
            g_hash_table_insert(leaders, g_steal_pointer(&fault), entry);
            entry->cause = likeliest_cause(cluster_wide, entry, entry->finding->kind.follows & CLUSTER_WIDE);
        } else if (!descends_from(leader, entry)) {
            join_fault(leader, entry);
        }
    }
}

/* Whether it lasted for most of the time in which the calls were slow, or failed most of those that failed.
 */
static bool accounts_for(const Entry *suspect, const Finding *effect)
{
    const Periods *own = &suspect->finding->periods, *theirs = &effect->periods;
    double shared_s = 0;
    for (int i = 0; i < own->count; i++) {
        for (int k = 0; k < theirs->count; k++) {
            shared_s +=
                MAX(MIN(own->end_s[i], theirs->end_s[k]) - MAX(own->start_s[i], theirs->start_s[k]), 0);
        }
    }
    return (effect->kind.brings & SLOW_CALLS && shared_s >= LEAST_SHARE * effect->extent) ||
           suspect->story_failed >= fmax(LEAST_SHARE * effect->failed, HARMLESS_FAILED);
}

/* Failing that the worse of two explains a caller's trouble, and a cause does before its symptom. */
static bool is_likelier(const Entry *entry, const Entry *than, const Finding *effect)
{
    const bool slows = entry->finding->kind.harms & HARMS_LATENCY;
    if (than && effect->is_slow && slows != (bool)(than->finding->kind.harms & HARMS_LATENCY)) {
        return slows;
    }
    if (!than || accounts_for(entry, effect) != accounts_for(than, effect)) {
        return !than || accounts_for(entry, effect);
    }
    const int order = worst_first(&entry, &than);
    return order < 0 || (order == 0 && descends_from(than, entry));
}

static Entry *cause_in_callee(const GPtrArray *suspects, const Entry *effect)
{
    Entry *likeliest = NULL;
    for (guint i = 0; suspects && i < suspects->len; i++) {
        Entry *suspect = suspects->pdata[i];
        const Finding *from = suspect->finding;
        const bool coincides =
            from->periods.count == 0
                ? from->level != LEVEL_INFO && from->kind.brings & OUTAGE
                : periods_share_following(&effect->finding->periods, &from->periods, DELAY_S) >= LEAST_SHARE;
        /* A lack of pods is only an info if the pods kept up. */
        const bool harmless =
            from->level == LEVEL_INFO && from->failed == 0 && from->kind.brings & TOO_FEW_PODS;
        if (coincides && !harmless && !descends_from(suspect, effect) &&
            is_likelier(suspect, likeliest, effect->finding)) {
            likeliest = suspect;
        }
    }
    return likeliest;
}

/* Each link spans one call, so a chain of them leads from a front door to where a cascade began. */
static void link_to_callees(Entry *entries, guint count)
{
    g_autoptr(GHashTable) by_workload =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < count; i++) {
        const Finding *finding = entries[i].finding;
        if (!entries[i].left_out && finding->workload && finding->kind.harms & HARMS_SERVICE) {
            if (!g_hash_table_contains(by_workload, finding->workload)) {
                g_hash_table_insert(by_workload, finding->workload, g_ptr_array_new());
            }
            g_ptr_array_add(g_hash_table_lookup(by_workload, finding->workload), &entries[i]);
        }
    }
    for (guint i = 0; i < count; i++) {
        const Finding *finding = entries[i].finding;
        if (finding->kind.follows & CALLEE_HARMED && !entries[i].cause) {
            entries[i].cause =
                cause_in_callee(g_hash_table_lookup(by_workload, finding->callee), &entries[i]);
        }
    }
}

static void leave_out_loose_links(Entry *entries, guint count)
{
    /* Links that only lead to one another explain nothing. */
    for (guint i = 0; i < count; i++) {
        const Entry *root = &entries[i];
        while (root->cause) {
            root = root->cause;
        }
        entries[i].left_out |= entries[i].finding->is_link && root->finding->is_link;
    }
    for (guint i = 0; i < count; i++) {
        for (Entry *cause = entries[i].finding->is_link ? NULL : entries[i].cause; cause;
             cause = cause->cause) {
            cause->left_out = false;
        }
    }
}

static int first_to_break(const void *a, const void *b)
{
    const Entry *one = *(Entry *const *)a, *other = *(Entry *const *)b;
    const int by_weight = compare(one->minor, other->minor);
    const int by_time = compare(one->story_start_s, other->story_start_s);
    return by_weight ? by_weight : by_time ? by_time : by_code(a, b);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are codes along a chain of calls */
static void tell(GPtrArray *stories, GPtrArray *findings)
{
    g_ptr_array_sort(stories, first_to_break);
    for (guint i = 0; i < stories->len; i++) {
        Entry *entry = stories->pdata[i];
        entry->finding->caused_by = entry->cause ? entry->cause->finding : NULL;
        g_ptr_array_add(findings, entry->finding);
        g_autoptr(GPtrArray) symptoms = g_steal_pointer(&entry->symptoms);
        if (symptoms) {
            tell(symptoms, findings);
        }
    }
}

static int by_level(const void *a, const void *b)
{
    return compare((*(Finding *const *)a)->level, (*(Finding *const *)b)->level);
}

void causes_arrange(GPtrArray *findings, double failed)
{
    gsize count = 0;
    g_autofree gpointer *raised = g_ptr_array_steal(findings, &count);
    g_autofree Entry *entries = g_new(Entry, count);
    for (gsize i = 0; i < count; i++) {
        Finding *finding = raised[i];
        entries[i] = (Entry){
            .finding = finding, .story_failed = finding->failed, .story_start_s = fmax(finding->start_s, 0)};
    }
    link_within_workloads(entries, (guint)count);
    pass_harm_to_causes(entries, (guint)count);
    link_across_workloads(entries, (guint)count);
    link_to_callees(entries, (guint)count);
    leave_out_loose_links(entries, (guint)count);
    pass_harm_to_causes(entries, (guint)count);

    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (gsize i = 0; i < count; i++) {
        Entry *entry = &entries[i];
        entry->minor = failed >= HARMLESS_FAILED ? entry->story_failed < MINOR_SHARE * failed
                                                 : !(entry->finding->kind.harms & HARMS_SERVICE);
        if (entry->left_out) {
            g_clear_pointer(&entry->finding, finding_free);
        } else if (entry->cause) {
            entry->cause->symptoms = entry->cause->symptoms ? entry->cause->symptoms : g_ptr_array_new();
            g_ptr_array_add(entry->cause->symptoms, entry);
        } else {
            g_ptr_array_add(roots, entry);
        }
    }
    tell(roots, findings);
    g_ptr_array_sort(findings, by_level); /* stable */
}
