// What a result leaves undone: broken rules, and tasks with no node.

const MOST_BROKEN_RULES = 1000;  // that result.json lists

function problemNotices(result) {
  const broken = result.broken_rules?.length, unplaced = result.unplaced.length;
  const why = html('a', {href: '#problems'}, 'See why');
  const brokenText = (broken === MOST_BROKEN_RULES ? 'At least ' : '') +
      `${counted(broken, 'rule is', 'rules are')} still broken.`;
  const unplacedText = `${counted(unplaced, 'task has', 'tasks have')} no node.`;
  return [
    broken > 0 && notice('bad', brokenText, why.cloneNode(true)),
    unplaced > 0 && notice('bad', unplacedText, 'The costs are for the others. ', why),
  ];
}

// Rows of {task, reason}, with one more column between the two.
function problemTable(noun, rows, column) {
  const columns = [
    textColumn('Task', row => row.task), column, proseColumn('Why', row => withCode(row.reason))
  ];
  const searchText = row => Object.values(row).join(' ');
  return rows.length > 0 && dataTable({noun, rows, columns, searchText, rest: 'result.json'});
}

function problemsSection({result}) {
  const unplaced = result.unplaced.map(row => ({...row, rule: 'has no node'}));
  const rows = [...result.broken_rules ?? [], ...unplaced];
  const body = problemTable('problem', rows, proseColumn('Problem', row => withCode(row.rule)));
  return body && {id: 'problems', tab: 'Problems', title: 'What is left undone', body};
}
