import type { Command } from 'commander';
import { messageOf } from '../api/text.js';
import { NOTIFY_URL_VARIABLE, notifyUrlFlag, notifyUrlOf } from './notify-url.js';

const TEST = {
  text: 'This is a test from bundle-health. Outages and recoveries will be reported here.',
  state: 'test',
  bundles: [],
};

export function addNotifyTestCommand(program: Command): void {
  program
    .command('notify-test')
    .description('Send a test notification, as the controller would')
    .addOption(notifyUrlFlag())
    .addHelpText('after', '\nExits with 0 if the receiver accepts it, 1 if it does not, and 2 for bad usage.')
    .action(async ({ notifyUrl }: { notifyUrl?: string }) => {
      const url = notifyUrlOf(notifyUrl);
      if (!url) throw new Error(`give the webhook's URL with --notify-url or ${NOTIFY_URL_VARIABLE}`);
      const { post } = await import('../controllers/notifications/post.js');
      try {
        await post(url, TEST);
        console.log('The receiver accepted the test notification.');
      } catch (error) {
        console.error(`error: ${messageOf(error)}`);
        process.exitCode = 1;
      }
    });
}
