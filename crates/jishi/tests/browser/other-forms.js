import assert from 'node:assert/strict';
import { test } from 'node:test';
import { act, api, buy, follow, open, row, signIn, submit, succeeded } from './operator.js';

const Reason = '工单 42';

test('every other form does what it says', async (forms) => {
  const page = await signIn('admin');
  const panel = (name) =>
    page.locator('.panel').filter({ has: page.getByRole('heading', { name, exact: true }) });
  const shown = () => page.url().split('/').pop();
  const save = async (name, values) => {
    await submit(page.locator(`form[name=${name}]`), values);
    await succeeded(page);
  };

  await forms.test('members', async () => {
    await follow(page, 'Members');
    await act(page, 'New member', { Nickname: '阿木', Phone: '+12025550099' });
    const id = shown();
    await act(page, 'Tags', { 'Add tags': '甲\n乙', Reason });
    const tags = await open(page, 'Tags');
    await tags.getByRole('group', { name: 'Remove tags' }).getByLabel('甲').check();
    await submit(tags, { Reason });
    await succeeded(page);
    await act(page, 'More fields', {
      Job: '厨师',
      'Notify of likes': 'No',
      'Year of graduation': '2012',
      Reason,
    });
    await act(page, 'Edit', { Email: 'amu@example.com', Reason }, panel('Contact details'));
    await page.getByText('a**@example.com').waitFor();
    await act(page, 'Adjust', { Points: '70', Reason });
    await act(page, 'Reverse', { Reason });
    await act(page, 'Disable', { Reason });
    const { operator_tags, extra, status } = await api(`members/${id}`);
    assert.deepEqual(
      [operator_tags, extra, status],
      [['乙'], { job_title: '厨师', notify_likes: false, graduation_year: 2012 }, 'disabled'],
    );
    await act(page, 'Enable', { Reason });
    await act(page, 'Sign out everywhere');
    await follow(page, 'Members');
    await submit(await open(page, 'Find by id or phone'), { Phone: '+1 202 555 0099' });
    await act(page, 'Erase', { Reason });
    assert.equal((await api(`members/${id}`)).status, 'erased');
  });

  await forms.test('an import', async () => {
    const buffer = Buffer.from('user_id,nickname,gender\n7,小七,女\n8,小八,其他\n');
    await follow(page, 'Imports');
    await act(page, 'Import members', { File: { name: '会员.csv', mimeType: 'text/csv', buffer } });
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByText('Download them all').click(),
    ]);
    assert.match((await (await download.createReadStream()).toArray()).join(''), /8,小八,其他/);
  });

  await forms.test('content', async () => {
    await follow(page, 'Sections');
    await act(page, 'New section', { Name: '闲置', Weight: '1.5', Order: '9' });
    await follow(page, '闲置');
    await act(page, 'Edit', { Weight: '2', Reason });
    await act(page, 'Roll back', { Reason });
    assert.equal((await api(`sections/${shown()}`)).weight, 1.5);

    await follow(page, 'Posts');
    await submit(page.getByRole('search'), { Words: '面馆' });
    await follow(page, '巷子里的面馆，汤头值得排队');
    await act(page, 'Edit', { Pinned: 'Everywhere', Reason });
    const picture = (await open(page, 'Set the focal point')).locator('img');
    await picture.evaluate((image) => image.decode());
    const { width, height } = await picture.boundingBox();
    await picture.click({ position: { x: width / 5, y: height / 4 } });
    await save('focus', { Reason });
    const { pin, cover } = await api(`posts/${shown()}`);
    assert.deepEqual([pin, cover.focus], ['site', { x: 20, y: 25 }]);
    await act(page, 'Hide', { Reason }, panel('Comments'));
    await act(page, 'Hide', { Reason });
    await act(page, 'Restore', { Reason });

    const { access_token } = await api('admin/members/100002/tokens', {});
    for (const { id } of (await api('feed')).items.slice(1, 3)) {
      await api('reports', { post_id: id, category: 'misleading' }, access_token);
    }
    await follow(page, 'Reports');
    await act(page, 'Dismiss', { Reason }, row(page, 'Misleading'));
    await act(page, 'Hide', { Reason }, row(page, 'Misleading'));
    assert.notEqual((await api('admin/reports?status=upheld')).items.length, 0);

    await follow(page, 'Word lists');
    await save('lists', { Blocked: '代开发票\n刷单', Reason });
    await submit(page.getByRole('search'), { 'Try a text against the saved lists': '招人刷 单' });
    await page.getByRole('alert').getByText('刷单').waitFor();
  });

  await forms.test('commerce', async () => {
    await follow(page, 'Shops');
    await act(page, 'New shop', { Name: '河边茶馆', 'Average spend (yuan)': '45' });
    await act(page, 'Edit', { Address: '河边 1 号', Reason });
    await act(page, 'Launch a sale', { Title: '下午茶', 'Price (yuan)': '9.9', Stock: '5' });
    await act(page, 'Pause', { Reason });
    await act(page, 'Edit', { Stock: '8', Reason });
    await act(page, 'Resume', { Reason });
    const sale = shown();
    const orders = [await buy(sale, '100002'), await buy(sale, '100003')];
    for (const order of orders) {
      await page.goto(`/console/orders/${order.id}`);
      await act(page, 'Refund', { Reason });
    }
    await follow(page, 'Payments');
    await act(page, 'Mark as returned', { Reason }, row(page, orders[0].id));
    assert.equal((await api(`admin/payments?order_id=${orders[0].id}`)).items[0].status, 'returned');
    assert.equal((await api(`admin/sales/${sale}`)).remaining, 8);
  });

  await forms.test('rules', async () => {
    await follow(page, 'Profile fields');
    await act(page, 'New field', {
      Key: 'shoe_size',
      'English label': 'Shoe size',
      'Chinese label': '鞋码',
      Reason,
    });
    await follow(page, 'Shoe size');
    await submit(await open(page, 'Edit'), { Type: 'Number', 'Largest number': '50', Reason });
    await page.getByText('Does not apply to this type.').waitFor();
    await save('edit', { 'Most characters': '' });
    await follow(page, 'Profile fields');
    await submit(await open(page, 'Weights'), { 'Shoe size': '5', Reason });
    await page.getByRole('alert').getByText('but sum to 105').waitFor();
    await save('weights', { Gender: '0' });
    const { type, max, weight } = (await api('profile-schema')).fields.shoe_size;
    assert.deepEqual([type, max, weight], ['number', 50, 5]);

    const { length } = (await api('points-rules')).tiers;
    await follow(page, 'Tiers and points');
    await page.locator(`[name="tiers.${length + 1}.from"]`).fill('9000000');
    await submit(page.locator('form[name=tiers]'), { Reason });
    assert.equal(await page.locator('[aria-invalid]').getAttribute('name'), `tiers.${length + 1}.name`);
    await save('tiers', { [`Tier ${length + 2}`]: '传奇' });
    await page.locator('[name="check_in.points"]').fill('5，10、20');
    await save('rules', { Reason });
    const { tiers, check_in } = await api('points-rules');
    assert.deepEqual([tiers[length].name, check_in.points], ['传奇', [5, 10, 20]]);
  });

  await forms.test('access and the system', async () => {
    await follow(page, 'Service keys');
    await act(page, 'New key', { Name: '推荐服务', 'members:read': true, Region: true });
    const key = await page.locator('.secret').textContent();
    assert.ok((await api('members/100001', null, key)).city);
    await follow(page, '推荐服务');
    await act(page, 'Edit', { Region: false, Job: true, Reason });
    assert.deepEqual((await api(`admin/service-keys/${shown()}`)).grants, ['extra.job_title']);
    await act(page, 'Revoke', { Reason });
    await assert.rejects(api('members/100001', null, key), /401/);

    for (const Name of ['搜索服务', '旧服务']) {
      await follow(page, 'Webhooks and brokers');
      await act(page, 'New webhook', {
        Name,
        URL: `${process.env.JISHI_URL}/v1/nowhere`,
        Events: 'jishi.post.vote_erased',
      });
    }
    await follow(page, '旧服务');
    await act(page, 'Edit', { Status: 'Paused', Reason });
    await act(page, 'Replay', { Reason });
    await act(page, 'Remove', { Reason });
    assert.equal((await api('admin/sinks')).items.length, 1);

    await follow(page, 'Operators');
    await act(page, 'New operator', { Username: 'night-shift', Password: 'twelve letters', Role: 'Support' });
    await act(page, 'Edit', { Role: 'Operator', Reason }, row(page, 'night-shift'));
    assert.equal(
      (await api('auth/operator-session', { username: 'night-shift', password: 'twelve letters' })).operator
        .role,
      'operator',
    );

    await follow(page, 'Jobs');
    await act(page, 'Run now', {}, row(page, 'app.reconcile'));
    await follow(page, 'Reconciliation');
    await page.getByRole('heading', { name: 'Differences' }).waitFor();
    await follow(page, 'Maintenance');
    await act(page, 'Begin maintenance', { Message: '升级中', Reason });
    assert.equal((await api('maintenance')).message, '升级中');
    await act(page, 'End maintenance', { Reason });

    await follow(page, 'admin');
    const { DEMO_PASSWORD } = process.env;
    await act(page, 'Change the password', {
      'Current password': DEMO_PASSWORD,
      'New password': DEMO_PASSWORD,
    });
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('button', { name: 'Sign in' }).waitFor();
  });
  await page.close();
});
