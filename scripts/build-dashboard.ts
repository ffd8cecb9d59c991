/** Builds the dashboard's static files into dist/dashboard. */
import { build, type Plugin } from 'esbuild';
import { cpSync, readFileSync, rmSync } from 'node:fs';

const OUT = 'dist/dashboard';

/** KaTeX ships each font three times, and every browser that runs the page reads the first. */
const woff2Only: Plugin = {
  name: 'woff2-only',
  setup(bundler) {
    bundler.onLoad({ filter: /katex\.css$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /, url\([^)]+\.(?:woff|ttf)\) format\(.+?\)/g,
        '',
      ),
      loader: 'css',
    }));
  },
};

rmSync(OUT, { recursive: true, force: true });
cpSync('src/dashboard/public', OUT, { recursive: true });

await build({
  entryPoints: [
    { in: 'src/dashboard/main.tsx', out: 'app' },
    { in: 'src/dashboard/styles/index.css', out: 'app' },
    { in: 'src/dashboard/docs/main.ts', out: 'docs' },
    { in: 'src/dashboard/docs/docs.css', out: 'docs' },
  ],
  outdir: `${OUT}/assets`,
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  loader: { '.woff2': 'file' },
  plugins: [woff2Only],
});
