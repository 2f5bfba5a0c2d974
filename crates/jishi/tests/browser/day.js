import assert from 'node:assert/strict';
import { test } from 'node:test';
import { act, api, buy, follow, open, row, signIn, submit } from './operator.js';

const MEMBER = '100001';

test("an operator's day", async (day) => {
  const page = await signIn('operator');
  const title = () => page.locator('h1').textContent();
  let order;

  await day.test('rename a member, and roll it back', async () => {
    const { nickname } = await api(`members/${MEMBER}`);
    await follow(page, 'Members');
    await submit(page.getByRole('search'), { 'Nickname begins': nickname });
    await follow(page, nickname);
    await submit(await open(page, 'Edit'), { Nickname: '🙂', Signature: 'kept', Reason: 'ticket 42' });

    const refused = page.locator('dialog[open]');
    await refused.getByText('Must not contain emoji.').waitFor();
    assert.equal(await page.locator(':focus').getAttribute('name'), 'nickname');
    assert.equal(await refused.getByLabel('Signature').inputValue(), 'kept');
    await submit(refused, { Nickname: '<b>新名字</b>' });
    assert.equal(await title(), '<b>新名字</b>');

    await follow(page, 'History');
    const change = row(page, 'ticket 42');
    assert.equal(await change.locator('del').first().textContent(), nickname);
    assert.equal(await change.locator('ins').first().textContent(), '<b>新名字</b>');
    await act(page, 'Roll back', { Reason: 'a mistake' }, change);
    assert.equal((await api(`members/${MEMBER}`)).nickname, nickname);
  });

  await day.test("tag a city's members", async () => {
    const ids = async (filter) => (await api(`admin/members?limit=1000&${filter}`)).items.map(({ id }) => id);
    const locals = await ids('city=440300');
    await follow(page, 'Members');
    await submit(page.getByRole('search'), { City: '深圳' });
    await follow(page, 'Edit in bulk');
    await page.getByRole('heading', { name: `Members that this touches: ${locals.length}` }).waitFor();
    await act(page, 'Change them', { 'Add tags': '深圳同城', Reason: '同城活动' });
    await page.getByText('Finished').waitFor();
    assert.deepEqual(await ids('tag=深圳同城'), locals);
  });

  await day.test('merge two sections, and undo it', async () => {
    const [kept, merged] = (await api('sections')).items;
    const posts = async () => (await api(`feed?section_id=${kept.id}`)).items.length;
    const its = page.getByRole('row').filter({ has: page.getByRole('link', { name: merged.name }) });
    await follow(page, 'Sections');
    await act(page, 'Merge', { Into: kept.name, Reason: 'too alike' }, its);
    assert.equal(await posts(), 8);
    await act(page, 'Undo the merge', { Reason: 'not so alike' }, its);
    assert.equal(await posts(), 4);
  });

  await day.test('launch a sale, and watch it sell', async () => {
    const { shop_id } = (await api('admin/operators')).items.find(({ username }) => username === 'cashier');
    const { name } = await api(`shops/${shop_id}`);
    await follow(page, 'Sales');
    await act(page, 'Launch a sale', { Shop: name, Title: '双人套餐', 'Price (yuan)': '19.9', Stock: '4' });
    await page.getByText('The chart begins with the first order.').waitFor();
    await page.getByRole('link', { name: 'Export as CSV' }).focus();
    order = await buy(page.url().split('/').pop(), MEMBER);
    assert.equal(order.price_cents, 1990);
    await page.getByText('25%').waitFor();
    assert.equal(await page.locator(':focus').textContent(), 'Export as CSV');
    assert.match(await page.locator('.chart svg').getAttribute('aria-label'), /Sold 1\nStock 4$/);
  });

  await day.test('redeem its voucher, on a phone', async () => {
    const phone = await signIn('cashier', {
      viewport: { width: 375, height: 667 },
      isMobile: true,
      hasTouch: true,
    });
    const redeem = (code) => submit(phone.locator('[name=redeem]'), { 'Voucher code': code });
    await redeem('0000');
    await phone.getByText('No voucher here has this code.').waitFor();
    await redeem(order.voucher_code.toLowerCase().replace(/..../, '$&-'));
    await phone.getByRole('heading', { name: 'Redeemed. Hand it over.' }).waitFor();
    assert.equal((await api(`orders/${order.id}`)).status, 'redeemed');
    assert.equal((await phone.reload()).request().method(), 'GET');
    await redeem(order.voucher_code);
    await phone.getByRole('alert').getByText('The voucher has been redeemed.').waitFor();
    assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 375);
    await phone.close();
  });
  await page.close();
});

test('support staff are refused what they may not do', async () => {
  const page = await signIn('support');
  assert.deepEqual(await page.locator('nav a').allTextContents(), [
    ...['Overview', 'Members', 'Tags', 'Sections', 'Posts', 'Comments', 'Reports'],
    ...['Shops', 'Sales', 'Orders', 'Payments', 'Audit log'],
  ]);
  await follow(page, 'Members');
  await submit(await open(page, 'Find by id or phone'), { Id: MEMBER });
  assert.deepEqual(await page.locator('main button:visible').allTextContents(), ['Sign out everywhere']);

  const form = await open(page, 'Sign out everywhere');
  await form.locator('[name=_form]').evaluate((field) => {
    field.value = 'disable';
  });
  await submit(form);
  await page.getByRole('alert').getByText('Your role may not do that.').waitFor();
  assert.equal((await api(`members/${MEMBER}`)).status, 'active');
  assert.equal((await page.goto('/console/operators')).status(), 403);
  await page.close();
});
