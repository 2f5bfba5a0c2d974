// Dialogs, live blocks and the focal point. Everything else is plain HTML.

const REFRESH_MS = 2000;
const FOCUSABLE = 'a, button, [tabindex]';

document.addEventListener('click', ({ target }) => {
  const opener = target.closest('[data-opens]');
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest('[data-closes]')) target.closest('dialog').close();
});
document.querySelector('dialog[data-refused]')?.showModal();

// A second click must not make a second sale.
document.addEventListener('submit', (event) => {
  if (event.target.ariaBusy) event.preventDefault();
  event.target.ariaBusy = 'true';
});
// Nor must reloading a page that answered a form.
history.replaceState(null, '', location.href);
addEventListener('pageshow', () => {
  for (const form of document.forms) form.ariaBusy = null;
});

async function refresh() {
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), 'text/html');
  for (const old of document.querySelectorAll('[data-live]')) {
    const fresh = response.ok && page.getElementById(old.id);
    old.classList.toggle('stale', !fresh);
    if (!fresh || old.matches(':has(dialog[open])')) continue;
    const focused = [...old.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
    old.replaceWith(fresh);
    fresh.querySelectorAll(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }
}

async function keepFresh() {
  while (document.querySelector('[data-live]')) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    if (document.hidden) continue;
    await refresh().catch(() => {
      for (const block of document.querySelectorAll('[data-live]')) block.classList.add('stale');
    });
  }
}
keepFresh();

for (const picture of document.querySelectorAll('.focus')) {
  const form = picture.closest('form');
  const [x, y] = ['x', 'y'].map((axis) => form.elements[`cover_focus.${axis}`]);
  const mark = () => {
    picture.style.setProperty('--x', `${x.value}%`);
    picture.style.setProperty('--y', `${y.value}%`);
  };
  picture.addEventListener('click', ({ clientX, clientY }) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    x.value = Math.round((100 * (clientX - left)) / width);
    y.value = Math.round((100 * (clientY - top)) / height);
    mark();
  });
  form.addEventListener('input', mark);
  mark();
}
