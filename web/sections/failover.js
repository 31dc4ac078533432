// A plan for failures: the verdict, the worst failure, and what the safety costs.

const MOST_FAILED_NAMED = 12;

const isUnsafe = ({failover}) => Boolean(failover) && failover.verdict !== 'safe';
const lossOf = ({failover, options}) => failover.failures === 1 ?
    `any one ${options.domain}` :
    `any ${counted(failover.failures, options.domain)}`;

function failoverNotice(result) {
  if (!isUnsafe(result)) return false;
  const claim = result.failover.verdict === 'unsafe' ? 'does not' : 'is not proved to';
  return notice(
      'bad', `This plan ${claim} survive the loss of ${lossOf(result)}.`,
      'No safe plan was found, so it releases no node that is on. ',
      html('a', {href: '#failover'}, 'See why'));
}

function nameList(names) {
  const more = names.length - MOST_FAILED_NAMED;
  return [
    names.slice(0, MOST_FAILED_NAMED).map((name, i) => [i > 0 && ', ', named(name)]),
    more > 0 && ` and ${formatNumber(more)} more`,
  ];
}

function failoverTiles(result) {
  const {verdict, safety_cost: cost, cost_without: without} = result.failover;
  const spares = result.spare_nodes.length, isSafe = !isUnsafe(result);
  return tiles(
      {
        label: 'Verdict',
        value: verdict[0].toUpperCase() + verdict.slice(1),
        detail: `for the loss of ${lossOf(result)}`,
        tone: isSafe ? 'good' : 'bad',
      },
      isSafe && {
        label: 'Safety costs a month',
        value: formatMonthly(cost),
        detail: `on top of ${formatMonthly(without)} with no reserve`,
      },
      {
        label: 'Spares',
        value: formatNumber(spares),
        detail: spares ? 'empty, kept on and paid for' :
            isSafe     ? 'the room is spread over the nodes in use' :
                         'no node is empty',
      });
}

function worstFailureFacts({worst_failure: worst}) {
  const room = ([resource, amount]) => [
      [named(resource), ' left over'],
      amount < 0 ? `short by ${formatQuantity(-amount)}` : formatQuantity(amount),
  ];
  return worst.nodes.length > 0 && factList('The worst failure', [
           ['Zones', worst.zones.length ? nameList(worst.zones) : undefined],
           ['Nodes', nameList(worst.nodes)],
           ['Tasks to restart', formatNumber(worst.restarts)],
           [
             'Pinned tasks lost',
             worst.lost_tasks.length ? nameList(worst.lost_tasks.map(lost => lost.task)) : undefined
           ],
           ...Object.entries(worst.room_left).map(room),
         ]);
}

function onTheWayFacts({safe_after_deal: safe, release_after_deal: release}) {
  return safe !== null && factList('On the way', [
           [
             'Safe',
             safe ? `after deal ${formatNumber(safe)}, and each that follows` :
                    'at the start, and after every deal'
           ],
           [
             'Release a node',
             release ? `once it is empty, but not before deal ${formatNumber(release)} is done` :
                       'as soon as no later step names it'
           ],
         ]);
}

function failoverSection({result}) {
  const {failover} = result;
  return Boolean(failover) && {
    id: 'failover',
    tab: 'Failover',
    title: 'What survives a failure',
    lead: 'Safe means that the failed nodes’ tasks can restart on the nodes that are kept, with ' +
        'nothing else moved. The worst failure is the one that leaves least room, or strands a task.',
    body: [
      failoverTiles(result),
      sideBySide(worstFailureFacts(failover), onTheWayFacts(failover)),
      problemTable('stranded task', failover.stranded_tasks, textColumn('From', row => row.node)),
    ],
  };
}
