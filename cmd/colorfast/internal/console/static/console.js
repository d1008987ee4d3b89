// Decides calls in place and keeps the queue current. All markup comes from the
// server. A card never leaves its place, so a second click cannot land on another call.

const refreshEvery = 2000;
const maxCards = 100;
const queue = document.getElementById('queue');
const cards = () => [...document.querySelectorAll('article.held')];
let changes = 0; // counts decisions, so that a refresh which one overtook is dropped

async function load(address, options) {
  const response = await fetch(address, { ...options, signal: AbortSignal.timeout(30000) });
  return { ok: response.ok, page: new DOMParser().parseFromString(await response.text(), 'text/html') };
}

// steady runs a change. Any button that it moves is deaf to the pointer for a moment.
function steady(change) {
  const top = (e) => Math.round(e.getBoundingClientRect().top);
  const before = [...document.querySelectorAll('.armed')].map((button) => [button, top(button)]);
  change();
  for (const [button] of before.filter(([button, was]) => button.isConnected && top(button) !== was)) {
    button.getAnimations().forEach((a) => { a.currentTime = 0; a.play(); });
  }
}

// replace swaps a card for its new form, at no less than its height, and keeps the focus in it.
function replace(card, fresh, focused = card.contains(document.activeElement)) {
  fresh.style.minHeight = `${card.offsetHeight}px`;
  for (const old of card.querySelectorAll('input[name]:not([type=checkbox])')) {
    const field = fresh.querySelector(`input[name="${old.name}"]:not([type=hidden])`);
    if (field) field.value = old.value;
  }
  card.replaceWith(fresh);
  if (focused) (fresh.querySelector('.problem, .confirm, .outcome') ?? fresh).focus({ preventScroll: true });
}

// complain leaves the card and what was typed in it, under a message.
function complain(card, problem) {
  if (!problem) {
    problem = Object.assign(document.createElement('div'), { className: 'notice deny problem', role: 'alert', tabIndex: -1 });
    problem.textContent = 'The console did not answer, or was restarted and has a new link. ' +
      'Your decision may or may not have been recorded. It is safe to try again.';
  }
  card.querySelector('.problem')?.remove();
  card.querySelector('.answers').prepend(problem);
  problem.focus({ preventScroll: true });
}

async function send(card, address, options) {
  if (card.ariaBusy) return;
  card.ariaBusy = 'true';
  const { page } = await load(`${address}&only=${queue ? 'queue' : 'card'}`, options).catch(() => ({}));
  card.ariaBusy = null;
  changes++;
  const fresh = page?.getElementById(card.id);
  steady(() => (fresh ? replace(card, fresh, true) : complain(card, page?.querySelector('.problem'))));
}

document.addEventListener('submit', (event) => {
  const card = event.target.closest('article.held');
  if (!card) return;
  event.preventDefault();
  send(card, event.target.action, { method: 'POST', body: new URLSearchParams(new FormData(event.target, event.submitter)) });
});

document.addEventListener('click', (event) => {
  if (!event.target.matches('a.cancel')) return;
  event.preventDefault();
  send(event.target.closest('article.held'), event.target.href);
});

function merge(page) {
  for (const fresh of page.querySelectorAll('[data-live]')) {
    const old = document.getElementById(fresh.id);
    if (old.innerHTML !== fresh.innerHTML && !old.contains(document.activeElement)) old.replaceWith(fresh);
  }
  document.title = page.title;

  const listed = [...page.querySelectorAll('#queue > article')];
  for (const fresh of page.querySelectorAll('article.held')) {
    const card = document.getElementById(fresh.id);
    if (!card || card.ariaBusy) continue;
    const inUse = card.matches(':focus-within') || card.querySelector('.confirm, .problem');
    if (card.dataset.state !== fresh.dataset.state || (card.dataset.version !== fresh.dataset.version && !inUse)) replace(card, fresh);
    else card.querySelector('time').replaceWith(fresh.querySelector('time'));
  }
  let next = null; // a new card goes before the one that follows it in the list, or last
  for (const fresh of listed.reverse()) {
    next = document.getElementById(fresh.id) ?? queue.insertBefore(fresh, next);
  }
  const spare = cards().filter((card) => !listed.some((l) => l.id === card.id) && !card.matches(':focus-within'));
  spare.slice(0, Math.max(cards().length - maxCards, 0)).forEach((card) => card.remove());
}

async function refresh() {
  const address = new URL(location);
  address.searchParams.set('shown', cards().filter((c) => ['pending', 'approved', 'started'].includes(c.dataset.state)).map((c) => c.id).join(' '));
  const seen = changes;
  const { ok, page } = await load(address).catch(() => ({}));
  document.getElementById('offline').hidden = Boolean(ok);
  if (ok && seen === changes) steady(() => merge(page));
  setTimeout(refresh, document.hidden ? 5 * refreshEvery : refreshEvery);
}
if (queue) setTimeout(refresh, refreshEvery);

// j and k move between calls. No key decides one.
document.addEventListener('keydown', (event) => {
  const step = { j: 1, k: -1 }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey || event.target.matches('input, select')) return;
  const all = cards();
  const card = all[all.indexOf(document.activeElement.closest('article.held')) + step];
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: 'nearest' });
});

// A menu that was used with a pointer applies at once. With keys, each arrow would load a page.
let pointing = false;
document.addEventListener('pointerdown', () => { pointing = true; });
document.addEventListener('keydown', () => { pointing = false; });
document.addEventListener('change', (event) => {
  if (pointing && event.target.matches('.filters:not(.manual) :is(select, [type=checkbox])')) event.target.form.requestSubmit();
});
