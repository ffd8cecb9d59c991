/** Builds dist/: the dashboard, the Worker as wrangler would deploy it, and the CLI. */
import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';

// First, because wrangler looks for the assets.
await import('./build-dashboard');

execFileSync(
  process.execPath,
  ['node_modules/wrangler/bin/wrangler.js', 'deploy', '--dry-run', '--outdir', 'dist/worker'],
  {
    env: { ...process.env, WRANGLER_HIDE_BANNER: 'true', WRANGLER_LOG: 'warn' },
    stdio: 'inherit',
  },
);

await build({
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
