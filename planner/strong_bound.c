/* Cheap arguments first, and column generation only if they leave a gap. See planner/proof/. */
#include "planner/strong_bound.h"

#include "core/history.h"
#include "planner/bound.h"
#include "planner/proof/columns.h"
#include "planner/proof/quick.h"
#include "planner/proof/whole_nodes.h"

#define NO_CEILING ((int128)1 << 126)

struct proving {
    const struct strong_bound_options *options;
    struct effort effort;
    int128 held_micro, rest_micro; /* the bound is their sum */
    int128 ceiling_micro;
    bool stopped;
};

static int128 bound_so_far(const struct proving *proving)
{
    return proving->held_micro + proving->rest_micro;
}

static bool still_wanted(struct proving *proving)
{
    const struct strong_bound_options *options = proving->options;
    if (options->progress && !proving->stopped)
        proving->stopped =
            !options->progress(options->context, bound_so_far(proving), &proving->ceiling_micro);
    return !proving->stopped && bound_so_far(proving) < proving->ceiling_micro;
}

static bool may_go_on(void *context)
{
    struct proving *proving = context;
    return still_wanted(proving) && proving->effort.spent < proving->options->work;
}

static enum bound_end raise_bound(struct proving *proving, const struct covering *covering)
{
    if (covering->items.count == 0 || covering->market.offers.count == 0)
        return BOUND_CONVERGED;
    proving->held_micro = covering->held_cost_micro;
    proving->rest_micro -= covering->held_cost_micro;
    const int128 quick_micro = relaxation_round_up(&covering->market, quick_cost_micro(covering));
    proving->rest_micro = MAX(proving->rest_micro, quick_micro);
    whole_nodes_raise_bound(&covering->market, &proving->effort, &proving->rest_micro);
    if (!columns_can_handle(covering))
        return BOUND_TOO_LARGE;
    if (effort_spend(&proving->effort, 0) &&
        columns_raise_bound(covering, proving->options->placement, &proving->effort,
                            &proving->rest_micro))
        return BOUND_CONVERGED;
    return proving->effort.over ? BOUND_OUT_OF_WORK : BOUND_FAILED;
}

struct strong_bound strong_lower_bound(const struct cluster *cluster,
                                       const struct strong_bound_options *options)
{
    const uint32_t *placement = options->placement;
    struct proving proving = {
        .options = options,
        .effort = {.may_go_on = may_go_on, .context = &proving},
        .rest_micro = cost_lower_bound(cluster, placement),
        .ceiling_micro = placement ? placement_cost(cluster, placement) : NO_CEILING,
    };
    enum bound_end end = BOUND_STOPPED;
    if (still_wanted(&proving)) {
        struct covering covering = covering_of(cluster, placement);
        end = raise_bound(&proving, &covering);
        covering_free(&covering);
    }
    if (bound_so_far(&proving) >= proving.ceiling_micro)
        end = BOUND_MET_CEILING;
    else if (proving.stopped)
        end = BOUND_STOPPED;
    return (struct strong_bound){bound_so_far(&proving), proving.effort.spent, end};
}
