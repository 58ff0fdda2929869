'use strict';

function listSections(nav) {
  for (const heading of document.querySelectorAll('h2')) {
    const link = {href: '#' + heading.id, textContent: heading.textContent};
    nav.append(Object.assign(document.createElement('a'), link));
  }
}

function hideOnRequest(figure) {
  const boxes = figure.querySelectorAll('input');
  const showTicked = () => {
    for (const part of figure.querySelectorAll('[data-series]')) {
      part.style.display = boxes[part.dataset.series].checked ? '' : 'none';
    }
  };
  figure.addEventListener('change', showTicked);
  for (const button of figure.querySelectorAll('button')) {
    button.addEventListener('click', () => {
      for (const box of boxes) box.checked = button.value === 'all';
      showTicked();
    });
  }
}

// Paper has nothing to click on.
function unfoldForPrinting() {
  let folded = [];
  window.addEventListener('beforeprint', () => {
    folded = [...document.querySelectorAll('details:not([open])')];
    for (const each of folded) each.open = true;
  });
  window.addEventListener('afterprint', () => folded.forEach(each => each.open = false));
}

// Lines may share a point, so all that lie about as near as the nearest are told.
function readingsAt(figure, readings, event) {
  const reach = 20;
  const frame = figure.querySelector('svg').getBoundingClientRect();
  const boxes = figure.querySelectorAll('input');
  const distance = ([, x, y]) => Math.hypot(
      frame.left + x * frame.width - event.clientX, frame.top + y * frame.height - event.clientY);
  const near = readings.filter(each => boxes[each[0]].checked && distance(each) < reach);
  const least = Math.min(...near.map(distance));
  return [...new Set(near.filter(each => distance(each) < least + 2).map(each => each[3]))];
}

function readOnPointing(figure, output) {
  const readings = JSON.parse(figure.dataset.readings);
  const show = event => {
    output.innerText = readingsAt(figure, readings, event).join('\n');
    output.hidden = !output.textContent;
    const room = document.documentElement.clientWidth - output.offsetWidth - 4;
    output.style.left = Math.min(event.clientX + 12, room) + 'px';
    output.style.top = event.clientY - output.offsetHeight - 10 + 'px';
  };
  figure.addEventListener('pointermove', show);
  figure.addEventListener('pointerdown', show);
  window.addEventListener('scroll', () => output.hidden = true);
}

// Cells without a figure go last, whichever way it is sorted.
function sortOnRequest(heading) {
  heading.addEventListener('click', () => {
    const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
    heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
    const body = heading.closest('table').tBodies[0];
    const compare = (...rows) => {
      const [one, other] = rows.map(row => row.cells[heading.cellIndex]);
      const [left, right] = [one.dataset.value, other.dataset.value];
      if (left === '' || right === '') return (left === '') - (right === '');
      if (left && right) return sign * (left - right);
      return sign * one.textContent.localeCompare(other.textContent, 'en', {numeric: true});
    };
    body.append(...[...body.rows].sort(compare));
  });
}

listSections(document.querySelector('nav'));
unfoldForPrinting();
for (const figure of document.querySelectorAll('figure')) {
  hideOnRequest(figure);
  readOnPointing(figure, document.getElementById('reading'));
}
document.querySelectorAll('th').forEach(sortOnRequest);
