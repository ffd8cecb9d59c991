import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['dist', '.wrangler', 'gpu-backend']),
  js.configs.recommended,
  ts.configs.strictTypeChecked,
  ts.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // `noUncheckedIndexedAccess` is on, so `!` marks each index that is known to be in range.
      '@typescript-eslint/no-non-null-assertion': 'off',
    },
  },
  {
    // The Worker, the CLI and the benchmarks all run this code, so it depends on none of them.
    files: [
      'src/{answers,ranking,search,experiments,evaluation,labelling,scorers,llm,upstream}/**',
    ],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            'node:*',
            'hono*',
            '@hono/*',
            'drizzle-orm*',
            '../api/*',
            '../cli/*',
            '../store/*',
          ],
        },
      ],
    },
  },
  {
    files: ['test/**', 'bin/*', '*.config.*'],
    extends: [ts.configs.disableTypeChecked],
    rules: { '@typescript-eslint/no-explicit-any': 'off' },
  },
);
