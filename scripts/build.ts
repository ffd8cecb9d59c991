/** Builds dist/: the dashboard, the Worker as wrangler would deploy it, the CLI and the libraries. */
import { build, type BuildOptions } from 'esbuild';
import { dependencies } from '../package.json';
import { wrangler } from './wrangler';

// First, because wrangler looks for the assets.
await import('./build-dashboard');
wrangler('deploy', '--dry-run', '--outdir', 'dist/worker');

// The LaTeX parser is bundled, because its package asks for a newer Node than the parser needs.
const common: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  external: Object.keys(dependencies),
};
await build({ ...common, entryPoints: { cli: 'src/cli/main.ts' }, platform: 'node' });
await build({ ...common, entryPoints: { wrapper: 'src/cli/local/wrapper.ts' } });
await build({ ...common, entryPoints: { client: 'src/client/index.ts', app: 'src/index.ts' } });
