// A table that can be searched, sorted and paged once it is long.
//
// dataTable({noun, rows, columns, searchText, total, startsGroup, pageRows, rest})
//   A column:    {heading, cell(row)}, and perhaps `value(row)` to sort by and `class`: 'number'
//                aligns right, 'prose' wraps, and 'wraps' does so if the table is short of room.
//   searchText   of a row; without it there is no search
//   total        a last row that is always shown
//   startsGroup  (row, previous): whether to rule a line above it. Cells get the answer too.
//   rest         where to find the rows that paper leaves out

const PAPER_ROWS = 100;
const collator = new Intl.Collator('en', {numeric: true});

const textColumn = (heading, value) => ({heading, value, cell: row => named(value(row))});
const proseColumn = (heading, cell) => ({heading, cell, class: 'prose'});

// A column that a phone has no room for.
const minor = column => column && {...column, class: `${column.class ?? ''} minor`};

function numberColumn(heading, value, format = formatNumber) {
  return {heading, value, cell: row => format(value(row)), class: 'number'};
}

function sortedRows(rows, {value}, direction) {
  const compare = (a, b) => typeof a === 'string' ? collator.compare(a, b) : a - b;
  return rows.slice().sort((a, b) => direction * compare(value(a), value(b)));
}

class DataTable {
  constructor(table) {
    this.table = {pageRows: 25, rest: 'report.html', ...table};
    this.sorted = this.found = table.rows;
    this.page = 0;
    this.query = '';
    this.order = {};
    this.body = fitted('rows', ({onPaper}) => onPaper ? this.drawForPaper() : this.drawPage());
    this.status = html('span', {role: 'status'});
    const turner = (label, pages) =>
        html('button', {onclick: () => this.turnTo(this.page + pages)}, label);
    const onchange = event => this.turnTo(Math.floor(event.target.value) - 1);
    this.pageBox =
        html('input', {type: 'number', min: 1, 'aria-label': 'Page', title: 'Page', onchange});
    this.turners = [turner('Previous', -1), turner('Next', 1)];
    const isLong = table.rows.length > this.table.pageRows;
    const isVast = table.rows.length > 5 * this.table.pageRows;
    const controls = [this.turners[0], isVast && this.pageBox, this.turners[1]];
    const pager = html('div', {class: 'pager'}, this.status, isLong && controls);
    this.box = table.searchText && table.rows.length > 10 && this.searchBox();
    const tools = (isLong || this.box) && html('div', {class: 'tools'}, this.box, pager);
    this.element = html('div', {class: 'card table'}, tools, this.body);
  }

  searchBox() {
    const label = `Search ${this.table.noun}s`;
    const oninput = event => this.search(event.target.value);
    return html('input', {type: 'search', placeholder: label, 'aria-label': label, oninput});
  }

  search(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const matches = row => {
      const text = this.table.searchText(row).toLowerCase();
      return words.every(word => text.includes(word));
    };
    this.query = query;
    this.found = words.length ? this.sorted.filter(matches) : this.sorted;
    this.page = 0;
    refit(this.body);
  }

  sort(column) {
    const first = column.class?.includes('number') ? -1 : 1;
    this.order = {column, direction: this.order.column === column ? -this.order.direction : first};
    this.sorted = sortedRows(this.table.rows, column, this.order.direction);
    this.search(this.query);
    this.body.querySelector('[aria-sort] button').focus({preventScroll: true});
  }

  // Keeps the search, the order and the page.
  replaceRows(rows) {
    const {page, order: {column, direction}} = this;
    this.table.rows = rows;
    this.sorted = column ? sortedRows(rows, column, direction) : rows;
    this.search(this.query);
    if (page > 0) this.turnTo(page);
  }

  turnTo(page) {
    this.page = clamp(page, 0, Math.ceil(this.found.length / this.table.pageRows) - 1);
    refit(this.body);
  }

  // Turns to the row, and scrolls to it.
  reveal(row) {
    if (this.box) this.search(this.box.value = '');
    this.revealed = row;
    this.turnTo(Math.floor(this.found.indexOf(row) / this.table.pageRows));
    this.body.querySelector('.revealed').scrollIntoView({block: 'center'});
  }

  // A heading with a button in it is not repeated on each sheet of paper.
  drawHeading(column, onPaper) {
    const direction = this.order.direction > 0 ? 'ascending' : 'descending';
    const state = {class: column.class, 'aria-sort': this.order.column === column && direction};
    const sorter = html('button', {onclick: () => this.sort(column)}, column.heading);
    return html('th', {scope: 'col', ...state}, column.value && !onPaper ? sorter : column.heading);
  }

  drawRows(rows, onPaper) {
    const {columns, total, startsGroup} = this.table;
    const line = (row, i) => {
      const starts = !i || !startsGroup || startsGroup(row, rows[i - 1]);
      const cell = column => html('td', {class: column.class}, column.cell(row, starts));
      const kind = row === this.revealed ? 'revealed' : !starts && 'continued';
      return html('tr', {class: kind}, columns.map(cell));
    };
    return html(
        'table', {},
        html('thead', {}, html('tr', {}, columns.map(column => this.drawHeading(column, onPaper)))),
        html('tbody', {}, rows.map(line)), total && html('tfoot', {}, line(total, 0)));
  }

  drawPage() {
    const {pageRows, noun} = this.table, count = this.found.length;
    const first = this.page * pageRows, end = Math.min(first + pageRows, count);
    const range = count > pageRows ? `${formatNumber(first + 1)}–${formatNumber(end)} of ` : '';
    this.status.textContent = range + counted(count, noun);
    this.pageBox.value = this.page + 1;
    this.turners[0].disabled = first === 0;
    this.turners[1].disabled = end === count;
    const none = count === 0 && html('p', {class: 'note'}, `No ${noun} matches.`);
    return [this.drawRows(this.found.slice(first, end)), none];
  }

  drawForPaper() {
    const {rows, noun, rest} = this.table, shown = this.found.slice(0, PAPER_ROWS);
    const which = this.found === this.sorted ? '' : ` that match “${this.query}”`;
    const note = `Printed: the first ${counted(shown.length, noun)}${which}. ` +
        `For the other ${formatNumber(rows.length - shown.length)}, see ${rest}.`;
    return [
      shown.length < rows.length && html('p', {class: 'note'}, note), this.drawRows(shown, true)
    ];
  }
}

const dataTable = table => new DataTable(table).element;
