// The address says what is shown: nothing for the overview, #FUNCTION, or #FUNCTION:LINE.
'use strict';

const missing = document.getElementById('missing');
const filter = document.getElementById('filter');
// Where the overview was left, to come back to.
let departure = { top: 0, link: null };

function mark(view, name, line) {
  view.querySelectorAll('.' + name).forEach(row => row.classList.remove(name));
  view.querySelectorAll(`[data-line="${Number(line)}"]`).forEach(row => row.classList.add(name));
}

// Tab stops at one row of each pane, and the arrow keys lead to the others.
function stopAt(pane, row) {
  pane.querySelector('[tabindex="0"]')?.setAttribute('tabindex', -1);
  row?.setAttribute('tabindex', 0);
}

// Scrolls each pane to the selected line, but for the pane where it was chosen.
function reveal(view, chosen) {
  for (const pane of view.querySelectorAll('.pane')) {
    if (pane === chosen) continue;
    const row = pane.querySelector('.selected');
    stopAt(pane, row ?? pane.querySelector('[data-line]'));
    if (row) pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
  }
}

function select(row) {
  const view = row.closest('.function'), pane = row.closest('.pane');
  history.replaceState(null, '', `#${view.id}:${row.dataset.line}`);
  mark(view, 'selected', row.dataset.line);
  stopAt(pane, row);
  reveal(view, pane);
}

function say(text) {
  missing.textContent = text;
  missing.hidden = !text;
}

function rowOf(id) {
  return document.querySelector(`[data-function="${CSS.escape(id)}"]`);
}

function showView(view, line) {
  mark(view, 'selected', line);
  reveal(view);
  const row = view.querySelector('.source .selected');
  if (line && !row) say(`Line ${Number(line)} is not shown: it is outside this function, or in a part that was too long to list.`);
  scrollTo(0, 0);
  (row ?? view.querySelector('.back')).focus();
}

function explainAbsence(id) {
  const name = rowOf(id)?.querySelector('.name') ?? rowOf(id);
  say(name ? `${name.textContent} has no view in this report: too little of the time was spent in it.`
    : 'The linked function is not in this report: its file has been edited, or has not been loaded since PHP started.');
  scrollTo(0, 0);
}

function route() {
  const [id, line] = location.hash.slice(1).split(':');
  const view = document.getElementById(id)?.closest('.function'), left = document.querySelector('.function.open');
  left?.classList.remove('open');
  view?.classList.add('open');
  say('');
  if (view) {
    showView(view, line);
  } else if (id) {
    explainAbsence(id);
  } else if (left) {
    scrollTo(0, departure.top);
    (departure.link ?? rowOf(left.id)?.querySelector('a'))?.focus();
  }
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const item of document.querySelectorAll('.item')) {
    const text = (item.querySelector('.name') ?? item).textContent.toLowerCase();
    item.hidden = !words.every(word => text.includes(word));
  }
  document.querySelector('details')?.toggleAttribute('open', words.length > 0);
  const count = selector => document.querySelectorAll(selector).length.toLocaleString('en');
  document.getElementById('matches').textContent =
    words.length ? `${count('#hot .item:not([hidden])')} of ${count('#hot .item')} functions` : '';
}

document.addEventListener('click', ({ target }) => {
  const view = target.closest('.function');
  if (target.matches('#overview a')) {
    departure = { top: scrollY, link: target };
  } else if (target.closest('[data-line]')) {
    select(target.closest('[data-line]'));
  } else if (target.matches('nav button')) {
    view.querySelectorAll('nav button').forEach(button => button.classList.toggle('current', button === target));
    view.querySelectorAll('.tab').forEach(tab => tab.classList.toggle('current', tab.dataset.tab === target.textContent));
    reveal(view, view.querySelector('.source'));
  }
});

document.addEventListener('keydown', event => {
  if (!event.target.matches('[data-line]') || event.altKey || event.ctrlKey || event.metaKey) return;
  const rows = [...event.target.closest('.pane').querySelectorAll('[data-line]')], here = rows.indexOf(event.target);
  const row = rows[{ ArrowUp: here - 1, ArrowDown: here + 1, Home: 0, End: rows.length - 1, Enter: here, ' ': here }[event.key]];
  if (row) {
    event.preventDefault();
    select(row);
    row.focus();
  }
});

document.addEventListener('mouseover', ({ target }) => {
  const view = target.closest('.function');
  if (view) mark(view, 'hovered', target.closest('[data-line]')?.dataset.line);
});

filter?.addEventListener('input', applyFilter);
history.scrollRestoration = 'manual';
addEventListener('hashchange', route);
route();
