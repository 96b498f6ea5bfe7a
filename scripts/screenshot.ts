// Takes the pictures in the README and the manual, from the demo's cluster. Run it with `npm run screenshot`.
import { serveView, setStage } from '../src/cli/demo/run.js';
import { clearLeftovers } from '../src/sandbox/process.js';
import { installSamples } from '../src/sandbox/samples.js';
import { launchChromium } from './chromium.js';

const browser = await launchChromium();
try {
  const { cluster, shell } = await setStage({}, console.log);
  await installSamples(cluster, shell);
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  page.setDefaultTimeout(120_000);
  await page.goto(await serveView(cluster));
  await page.getByText('affects 2 bundles in image-search, recommender').waitFor();
  await page.getByRole('heading', { name: 'runs out of memory' }).waitFor();
  await page.screenshot({ path: 'docs/ui-overview.png' });

  await page.emulateMedia({ colorScheme: 'dark' });
  await page.getByRole('link', { name: 'shop' }).click();
  await page.locator('.vertex.cause', { hasText: 'Pod' }).first().waitFor();
  await page.setViewportSize({ width: 1280, height: 1010 });
  await page.screenshot({ path: 'docs/ui-bundle.png' });
} finally {
  await browser.close();
  await clearLeftovers();
}
process.exit();
