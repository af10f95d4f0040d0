// The address says what is shown: nothing for the overview, #FUNCTION, or #FUNCTION:LINE.
'use strict';

function mark(view, name, line) {
  view.querySelectorAll('.' + name).forEach(row => row.classList.remove(name));
  view.querySelectorAll(`[data-line="${Number(line)}"]`).forEach(row => row.classList.add(name));
}

// Scrolls each pane to the selected line, but for the pane that was clicked.
function reveal(view, clicked) {
  for (const pane of view.querySelectorAll('.pane')) {
    const row = pane.querySelector('.selected');
    if (row && pane !== clicked) {
      pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
    }
  }
}

function route() {
  const [id, line] = location.hash.slice(1).split(':');
  const view = document.getElementById(id)?.closest('.function');
  document.querySelectorAll('.function').forEach(other => other.classList.toggle('open', other === view));
  if (view) {
    mark(view, 'selected', line);
    reveal(view);
    scrollTo(0, 0);
  }
}

document.addEventListener('click', ({ target }) => {
  const view = target.closest('.function');
  const row = target.closest('[data-line]');
  if (row) {
    history.replaceState(null, '', `#${view.id}:${row.dataset.line}`);
    mark(view, 'selected', row.dataset.line);
    reveal(view, row.closest('.pane'));
  } else if (target.matches('nav button')) {
    view.querySelectorAll('nav button').forEach(button => button.classList.toggle('current', button === target));
    view.querySelectorAll('.tab').forEach(tab => tab.classList.toggle('current', tab.dataset.tab === target.textContent));
    reveal(view, view.querySelector('.source'));
  }
});

document.addEventListener('mouseover', ({ target }) => {
  const view = target.closest('.function');
  if (view) mark(view, 'hovered', target.closest('[data-line]')?.dataset.line);
});

addEventListener('hashchange', route);
route();
