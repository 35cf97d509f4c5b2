#include "sim/record/episodes.h"

#include "sim/record/recorders.h"

Stage episode_longest_stage(const Episode *episode)
{
    Stage longest = 0;
    for (Stage stage = 0; stage < STAGE_KINDS; stage++) {
        longest = episode->stage_s[stage] > episode->stage_s[longest] ? stage : longest;
    }
    return longest;
}

bool episode_is_worse(const Episode *episode, const Episode *than)
{
    if (episode->surplus) {
        return episode->spare_pod_s > than->spare_pod_s;
    }
    if (round(episode->failed) != round(than->failed)) {
        return episode->failed > than->failed;
    }
    return round(episode->slow) != round(than->slow) ? episode->slow > than->slow
                                                     : episode->lag_s > than->lag_s;
}
