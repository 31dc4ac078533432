// The result of `colloc plan`, for someone who must approve it.

const OMISSIONS = {
  max_migrations: 'over --max-migrations',
  no_safe_order: 'with no safe order of moves',
  no_gain: 'that would not repay the migrations',
  min_nodes: 'to keep --min-nodes on',
};

function planHeadline({report, result, countOf, hasStart}) {
  const saving = savingOf(result), freed = countOf('freed');
  const monthly = formatRounded(Math.abs(saving) * HOURS_A_MONTH, 3);
  const placed = counted(result.tasks - result.unplaced.length, 'task');
  if (!hasStart) return `Place ${placed} on ${counted(result.nodes_used, 'node')}`;
  if (report.moves.length === 0)
    return result.optimal ? `Nothing to move: ${nothingCheaper(result)}` :
                            'This plan moves nothing';
  const action = freed > 0 ? `Free ${counted(freed, 'node')}` :
                             `Make ${counted(report.moves.length + report.moves_left_out, 'move')}`;
  if (saving > 0) return `${action} and save ${monthly} a month`;
  return saving < 0 ? `${action}, for ${monthly} more a month` : `${action}, at the same cost`;
}

function planSummary({result, nodes, countOf}) {
  const opened = countOf('opened'), spare = result.spare_nodes.length;
  const idle = nodes.filter(node => node.outcome === 'idle' && node.state !== 'off').length;
  const mended = !breaksRules(result) && result.broken_rules_before;
  const migrations = counted(result.migrations, 'migration');
  const pause = result.moves > 1 ? ', and you can stop after any whole deal' : '';
  const isSound = !breaksRules(result) && result.unplaced.length === 0;
  const sentences = [
    result.migrations > 0 && `It takes ${migrations}${pause}.`,
    opened > 0 && `It brings ${counted(opened, 'node')} into use.`,
    spare > 0 && `It keeps ${counted(spare, 'empty node')} on, and counts that cost.`,
    mended > 0 && `It mends ${counted(mended, 'broken rule')}.`,
    isSound && 'Every task ends on a node, within the rules.',
    result.failover?.verdict === 'safe' && `It survives the loss of ${lossOf(result)}.`,
    idle > 0 && `${counted(idle, 'node is', 'nodes are')} empty already, and can be released.`,
  ];
  return present(sentences).join(' ');
}

function omissionNotice({omitted}) {
  const causes = Object.entries(omitted).filter(([, count]) => count > 0);
  const total = sumOf(causes, ([, count]) => count);
  const list =
      causes.map(([cause, count]) => `${formatNumber(count)} ${OMISSIONS[cause] ?? cause}`);
  const heading = `${counted(total, 'deal was', 'deals were')} left out:`;
  return total > 0 && notice('warning', heading, `${list.join(', ')}.`);
}

function skippedGuestsNotice({nodes_with_skipped_guests: names}) {
  const MOST_NAMES = 10;
  const heading = `${counted(names.length, 'node to release holds', 'nodes to release hold')} ` +
      'templates or other guests that the import skipped:';
  const list = names.slice(0, MOST_NAMES).map((name, i) => [i > 0 && ', ', named(name)]);
  const rest = names.length > MOST_NAMES && ' and others';
  return names.length > 0 && notice('warning', heading, list, rest, '. Move those by hand first.');
}

function movesLead({moves_pods: movesPods}) {
  return movesPods ? 'Kubernetes evicts pods, and its scheduler picks their new nodes. These ' +
          'steps show that there is room, and not where each pod will land.' :
                     'Each step is safe once those above it are done.';
}

function savingsSection({result, hasStart}) {
  const start = {migrations: 0, nodes_freed: 0, cost: result.cost_before};
  const against = key => [start, ...result.savings].map(row => [row.migrations, row[key]]);
  const x = {label: 'Migrations', whole: true};
  const shape = result.savings.length < result.moves ? 'line' : 'step';  // not every deal is listed
  const freed = {
    title: 'Nodes freed against migrations',
    x,
    y: {label: 'Nodes', whole: true},
    series: [{name: 'Freed, less any brought into use', shape, points: against('nodes_freed')}],
  };
  return hasStart && result.savings.length > 0 && {
    id: 'savings',
    tab: 'Savings',
    title: 'What the migrations buy',
    lead: result.options.rules === 'deals' &&
        'Drains and repairs come first, and then the deals that save most for each migration.',
    body: sideBySide(
        lineChart(freed), costChart(result, 'Cost against migrations', x, against('cost'), shape)),
  };
}

function planPage(report) {
  const pool = poolOf(report), {result} = report, nodes = nodeTable(pool);
  return {
    label: 'Plan',
    headline: planHeadline(pool),
    summary: planSummary(pool),
    top: overview(
        pool, 'deal', failoverNotice(result), skippedGuestsNotice(report), cutShortNotice(result),
        omissionNotice(result)),
    sections: [
      problemsSection(pool),
      failoverSection(pool),
      fillSection(pool, nodes),
      savingsSection(pool),
      movesSection(pool, movesLead(report)),
      billsSection(pool),
      nodesSection(pool, nodes),
      reasonsSection(pool),
      runSection(pool),
    ],
  };
}
