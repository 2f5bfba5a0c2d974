// The demo that scripts/test-console has started, and a person at its console.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { chromium } from 'playwright-core';

const { JISHI_URL, JISHI_ADMIN_TOKEN, DEMO_PASSWORD, CHROMIUM } = process.env;
const browser = await chromium.launch({
  executablePath: CHROMIUM,
  args: ['--disable-gpu', '--disable-quic'],
});
/** Errors of the script, breaches of the content security policy, and requests to anywhere else. */
export const faults = [];
after(() => browser.close());

export async function api(path, body, token = JISHI_ADMIN_TOKEN) {
  const request = { headers: { authorization: `Bearer ${token}` } };
  const response = await fetch(
    `${JISHI_URL}/v1/${path}`,
    body ? { ...request, method: 'POST', body: JSON.stringify(body) } : request,
  );
  assert.ok(response.ok, `${path}: ${response.status}`);
  return response.json();
}

export async function buy(sale, member) {
  const { access_token } = await api(`admin/members/${member}/tokens`, {});
  const { id, price_cents } = await api(`sales/${sale}/orders`, {}, access_token);
  return (await api(`orders/${id}/payments`, { reference: `pay-${id}`, amount_cents: price_cents })).order;
}

export async function guest(options) {
  const page = await browser.newPage({
    baseURL: JISHI_URL,
    viewport: { width: 1440, height: 900 },
    ...options,
  });
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => message.text().includes('Content Security Policy') && faults.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      /^https?:/.test(request.url()) && !request.url().startsWith(JISHI_URL) && faults.push(request.url()),
  );
  await page.goto('/console');
  return page;
}

/** By keyboard alone. */
export async function signIn(username, options) {
  const page = await guest(options);
  await page.locator('input:focus').waitFor();
  await page.keyboard.insertText(username);
  await page.keyboard.press('Tab');
  await page.keyboard.insertText(DEMO_PASSWORD);
  await page.keyboard.press('Enter');
  await page.locator('nav').waitFor();
  await page.waitForLoadState();
  return page;
}

async function leading(page, act) {
  await Promise.all([page.waitForEvent('load'), act]);
}

export async function follow(page, name, within = page) {
  await leading(page, within.getByRole('link', { name, exact: true }).first().click());
}

export const row = (page, text) => page.getByRole('row').filter({ hasText: text }).first();

/** `values` go by the fields' labels. */
export async function submit(form, values = {}) {
  for (const [label, value] of Object.entries(values)) {
    const field = form.getByLabel(label, { exact: true });
    if (typeof value === 'boolean') await field.setChecked(value);
    else if (value.buffer) await field.setInputFiles(value);
    else if (await field.evaluate((control) => control.tagName === 'SELECT'))
      await field.selectOption({ label: value });
    else await field.fill(value);
  }
  await leading(form.page(), form.locator('footer button').first().click());
}

export async function open(page, name, within = page) {
  await within.getByRole('button', { name, exact: true }).first().click();
  return page.locator('dialog[open]');
}

export async function succeeded(page) {
  assert.deepEqual(await page.locator('.error, .notice.bad').allTextContents(), []);
  assert.equal(await page.locator('main > .notice.good').count(), 1);
}

/** Opens a dialog by its button, and sends it. */
export async function act(page, name, values, within) {
  await submit(await open(page, name, within), values);
  await succeeded(page);
}
