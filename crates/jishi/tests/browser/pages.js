// With SCREENSHOTS set to a folder, this also leaves a picture of every page and dialog there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults, guest, signIn } from './operator.js';

const { SCREENSHOTS } = process.env;
const kindOf = (path) => path.replace(/\?.*/, '').replace(/\d+|(?<=fields\/).+/g, 'one');

async function picture(page, name, fullPage = true) {
  if (SCREENSHOTS)
    await page.screenshot({ path: `${SCREENSHOTS}/${name.replaceAll('/', '-')}.png`, fullPage });
}

async function pictureDialogs(page, name) {
  const seen = new Set();
  for (const id of await page.locator('dialog').evaluateAll((all) => all.map(({ id }) => id))) {
    const kind = kindOf(id).replace(/^run-.*/, 'run');
    if (seen.has(kind)) continue;
    seen.add(kind);
    await page.locator(`[data-opens="${id}"]`).click();
    await picture(page, `dialog-${name}-${kind}`, false);
    await page.keyboard.press('Escape');
  }
}

for (const locale of ['en', 'zh-CN']) {
  test(`every page fits its window, and is in ${locale}`, async () => {
    const stranger = await guest({ locale });
    await picture(stranger, `${locale}-sign-in`);
    await stranger.close();
    const page = await signIn('admin', { locale });
    const pages = new Map(
      ['/console', '/console/bulk-edits/new?city=440300'].map((path) => [kindOf(path), path]),
    );
    const flaws = [];
    for (const [kind, path] of pages) {
      assert.equal((await page.goto(path)).status(), 200);
      const { links, labels, width } = await page.evaluate(() => ({
        links: [...document.links].map((link) => link.getAttribute('href')),
        labels: [...document.querySelectorAll('th, dt, label, legend, button, nav a')].map((it) =>
          it.textContent.trim(),
        ),
        width: document.documentElement.scrollWidth,
      }));
      for (const link of links.filter(
        (link) => !/^#|\.csv|\.xlsx|\/media\//.test(link) && !pages.has(kindOf(link)),
      )) {
        pages.set(kindOf(link), pages.get(kindOf(link)) ?? link);
      }
      // The glossary gives back a name that it lacks.
      const isUntranslated = (label) => /^[a-z_.]+$/.test(label) && label !== 'admin';
      flaws.push(...labels.filter(isUntranslated).map((label) => `${path}: ${label}`));
      if (width !== 1440) flaws.push(`${path} is ${width} wide`);
      await picture(page, locale + kind);
      if (SCREENSHOTS) await pictureDialogs(page, locale + kind);
    }
    assert.deepEqual(flaws, []);
    assert.equal(pages.size, 39, [...pages.keys()].join(' '));
    await page.close();
  });
}

test('no script failed, and nothing was asked of another host', () => {
  assert.deepEqual(faults, []);
});
